#include "proxy/cmd/serve/serve.h"

#include "config/table.h"
#include "core/command/gate.h"
#include "proxy/admin/admin.h"
#include "proxy/admin/port.h"
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/serve/listener.h"
#include "proxy/cmd/serve/reload.h"
#include "proxy/observe/backlog.h"
#include "proxy/relay/front.h"
#include "proxy/relay/worker.h"
#include "proxy/sinks/captures/captures.h"
#include "proxy/sinks/history/history.h"
#include "proxy/sinks/log/log.h"
#include "proxy/sinks/report.h"
#include "proxy/sinks/spans/options.h"
#include "proxy/sinks/table.h"
#include "proxy/system/clock.h"
#include "proxy/system/heap.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>

struct server {
    const struct settings *settings;
    sigset_t signals; /* those that it waits for */
    struct listener traffic;
    struct listener admin_port;
    struct heap heap;
    struct sinks *sinks; /* in `relay` */
    struct relay relay;
    struct admin_access access;
    struct admin admin;
    struct worker **workers;
    size_t worker_count; /* that have started */
};

/* The steps of starting return an exit status, and have said why if it is not 0. */

static int check_upstreams(const struct settings *settings) {
    if (!settings->upstream) {
        return command_fail(
            "--upstream is required: the agent's URL, such as http://localhost:8000");
    }
    char error[SETTINGS_ERROR_BYTES];
    bool good = agents_check_global(settings, error) && agents_check_routes(settings, error);
    return good ? 0 : command_fail("%s", error);
}

static int check_capture_folder(const struct settings *settings) {
    const char *folder = settings->capture_folder;
    const char *fault = folder ? captures_prepare(settings) : NULL;
    return fault ? command_fail("--capture: cannot write to %s: %s", folder, fault) : 0;
}

static int check_collector(const struct settings *settings) {
    const char *fault = otlp_find_flag_fault(settings);
    return fault ? command_fail("--otlp-endpoint: %s", fault) : 0;
}

static int check_history(const struct settings *settings) {
    char error[SETTINGS_ERROR_BYTES];
    return history_prepare(settings, error) ? 0 : command_fail("%s", error);
}

static int open_port(struct listener *listener, const struct address *address, const char *flag) {
    const char *fault = listener_open(listener, address);
    return fault ? command_fail("%s: cannot listen on %s: %s", flag, listener->name, fault) : 0;
}

static int guard_admin_port(struct server *server) {
    char error[SETTINGS_ERROR_BYTES];
    bool is_safe = access_init(&server->access, server->settings, server->admin_port.socket, error);
    return is_safe ? 0 : command_fail("%s", error);
}

/* Raises the limit on open files as far as it goes, and returns the connections that then fit. */
static size_t fit_connections(const struct settings *settings) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) {
        return settings->max_connections;
    }
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0) {
        limit.rlim_cur = limit.rlim_max;
    }
    size_t fitting =
        relay_connections_that_fit(limit.rlim_cur, MAX_ADMIN_CONNECTIONS, settings->workers);
    return fitting < settings->max_connections ? fitting : settings->max_connections;
}

static void announce(const struct server *server) {
    const struct settings *settings = server->settings;
    size_t max_connections = server->relay.max_connections;
    log_startup(sinks_find(server->sinks, &log_sink),
                &(struct log_startup){server->traffic.name, server->admin_port.name,
                                      settings->upstream, settings->workers, max_connections});
    history_announce(sinks_find(server->sinks, &history_sink));
    if (max_connections < settings->max_connections &&
        settings_given(&settings->core, "max-connections")) {
        sinks_notice(
            server->sinks, AGUI_SEVERITY_WARNING, "connections_lowered",
            "The limit on open files allows only %zu connections; raise it with ulimit -n.",
            max_connections);
    }
    otlp_announce_faults(settings, server->sinks);
}

static bool start_threads(struct server *server) {
    const struct settings *settings = server->settings;
    backlogs_prepare(settings->workers);
    server->workers = calloc(settings->workers, sizeof(struct worker *));
    if (!server->workers ||
        !observer_context_init(&server->relay.observers, settings, SINK_TABLE)) {
        return false;
    }
    server->admin = (struct admin){.sinks = server->sinks,
                                   .settings = settings,
                                   .access = &server->access,
                                   .router = &server->relay.observers.router,
                                   .is_ready = true};
    if (!admin_start(&server->admin, server->admin_port.socket)) {
        return false;
    }
    announce(server);
    for (; server->worker_count < settings->workers; server->worker_count++) {
        server->workers[server->worker_count] = worker_start(&server->relay, server->worker_count);
        if (!server->workers[server->worker_count]) {
            return false;
        }
    }
    return true;
}

static int start(struct server *server) {
    const struct settings *settings = server->settings;
    int status = check_upstreams(settings);
    status = status
                 ? status
                 : gate_open(&settings->core, &(agui_names){0}, &server->relay.observers.baseline);
    status = status ? status : check_capture_folder(settings);
    status = status ? status : check_collector(settings);
    status = status ? status : check_history(settings);
    status = status ? status : open_port(&server->admin_port, &settings->admin, "--admin");
    status = status ? status : guard_admin_port(server);
    status = status ? status : open_port(&server->traffic, &settings->listen, "--listen");
    if (status) {
        return status;
    }
    server->relay.settings = settings;
    server->relay.listener = server->traffic.socket;
    server->relay.max_connections = fit_connections(settings);
    if (!start_threads(server)) {
        return command_fail("cannot start: the system refused memory, a thread or a descriptor; "
                            "check ulimit -a, or lower --workers");
    }
    return 0;
}

static void attend_until_stopped(struct server *server) {
    const struct timespec pause = {.tv_nsec = HEAP_CHECK_INTERVAL_MS * 1000L * 1000};
    for (int received = 0; received != SIGINT && received != SIGTERM;) {
        received = sigtimedwait(&server->signals, NULL, &pause);
        if (received == SIGHUP) {
            reload_routes(&server->relay.observers.router, server->sinks);
        }
        heap_return_idle_memory(&server->heap, server->relay.observers.budget);
    }
}

static bool workers_have_finished(const struct server *server) {
    for (size_t i = 0; i < server->worker_count; i++) {
        if (!worker_has_finished(server->workers[i])) {
            return false;
        }
    }
    return true;
}

/* Returns when the streams have ended, the time is up, or a second signal comes. */
static void drain(struct server *server) {
    agui_time timeout = server->settings->drain_timeout;
    sigdelset(&server->signals, SIGHUP);
    server->admin.is_ready = false;
    for (size_t i = 0; i < server->worker_count; i++) {
        worker_drain(server->workers[i]);
    }
    /* Refuses new connections, though workers may still hold the descriptor. */
    shutdown(server->traffic.socket, SHUT_RDWR);
    sinks_notice(server->sinks, AGUI_SEVERITY_INFO, "draining",
                 "Stopping. Open streams have %g s to finish; a second signal ends them now.",
                 (double)timeout / SECOND);
    const struct timespec pause = {.tv_nsec = 5L * 1000 * 1000};
    for (agui_time end = clock_now() + timeout;
         !workers_have_finished(server) && clock_now() < end;) {
        if (sigtimedwait(&server->signals, NULL, &pause) > 0) {
            return;
        }
    }
}

static void announce_gone(void *sinks, const char *entry) {
    sinks_notice(sinks, AGUI_SEVERITY_INFO, "baseline_gone",
                 "This entry of the baseline is gone: %s", entry);
}

static void announce_unseen(void *sinks, const char *entry) {
    sinks_notice(sinks, AGUI_SEVERITY_INFO, "baseline_gone",
                 "This entry of the baseline did not occur, but not everything was checked: %s",
                 entry);
}

/* Every exchange has ended by now. Returns the exit status. */
static int pass_verdict(struct server *server) {
    const struct report_state *state = sinks_find(server->sinks, &report_sink);
    const char *gap = state->has_validated ? NULL : "no AG-UI exchange was validated";
    if (gap && gate_is_asked_for(&server->settings->core)) {
        agui_report_add_unchecked(state->report, gap, NULL);
        sinks_notice(server->sinks, AGUI_SEVERITY_WARNING, "nothing_validated",
                     "No AG-UI exchange was validated, so the verdict rests on nothing.");
    }
    agui_baseline *baseline = server->relay.observers.baseline;
    if (baseline) {
        bool is_partial = agui_report_is_partial(state->report);
        agui_baseline_gone(baseline, is_partial ? announce_unseen : announce_gone, server->sinks);
    }
    struct baseline_receipt receipt;
    int status = gate_close(&server->settings->core, state->report, baseline, gap, &receipt);
    if (receipt.text[0]) {
        sinks_notice(server->sinks, AGUI_SEVERITY_INFO, "baseline_written",
                     "Wrote the baseline to %s.", receipt.text);
    }
    if (status == EXIT_FINDINGS) {
        char *summary = agui_report_render(state->report, AGUI_FORMAT_SUMMARY, false);
        const char *totals = summary ? summary : "";
        sinks_notice(server->sinks, AGUI_SEVERITY_ERROR, "gate_failed", "Exiting with 1: %.*s.",
                     (int)strcspn(totals, "\n"), totals);
        agui_string_free(summary);
    }
    return status;
}

/* Takes the status of starting, and returns the one to exit with. */
static int stop(struct server *server, int status) {
    for (size_t i = 0; i < server->worker_count; i++) {
        worker_stop(server->workers[i]);
    }
    free(server->workers);
    sinks_flush(server->sinks);
    status = status ? status : pass_verdict(server);
    admin_stop(&server->admin);
    observer_context_fini(&server->relay.observers);
    listener_close(&server->traffic);
    listener_close(&server->admin_port);
    heap_fini(&server->heap);
    return status;
}

int serve_run(const struct settings *settings, serve_ready_fn *on_ready, void *user) {
    struct server server = {.settings = settings, .traffic.socket = -1, .admin_port.socket = -1};
    server.sinks = &server.relay.observers.sinks;
    server.signals = command_block_signals(true);
    heap_init(&server.heap);
    int status = start(&server);
    if (status == 0) {
        if (on_ready) {
            on_ready(user, server.traffic.port, server.admin_port.port);
        }
        attend_until_stopped(&server);
        drain(&server);
    }
    return stop(&server, status);
}

static int run(struct settings *settings) {
    return serve_run(settings, NULL, NULL);
}

const struct command_spec serve_command = {
    .name = "serve",
    .command = COMMAND_SERVE,
    .summary = "Relay traffic to an agent, and report where it breaks the protocol",
    .usage = "Usage: agui-proxy serve --upstream URL [FLAGS]\n\n"
             "Relays every request to the agent at URL, and its response back, untouched.\n"
             "Where an AG-UI stream breaks the protocol, it says so on standard output and in\n"
             "/metrics. Point the frontend at the --listen address in place of the agent.\n",
    .run = run,
};
