/* The `demo` command: `serve` between a built-in agent and a built-in client. */
#include "config/table.h"
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/demo/agent.h"
#include "proxy/cmd/demo/apart.h"
#include "proxy/cmd/demo/client.h"
#include "proxy/cmd/serve/serve.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct demo {
    const struct settings *settings;
    struct demo_client client;
    bool client_failed;
    bool lacks_token; /* and so does not record */
};

/* The demo records unless told otherwise. Anyone may send it a prompt of their own, so it keeps to
 * the rule that prompts need a token beyond loopback. */
static void choose_recording(struct demo *demo, struct settings *settings) {
    if (settings_given(&settings->core, "record") || !settings->live_exchanges) {
        return;
    }
    demo->lacks_token = !settings->admin_token_file && !listener_would_be_local(&settings->admin);
    if (!demo->lacks_token) {
        /* --capture saves all that is recorded, and was asked for problems alone. */
        settings->record = settings->capture_folder ? "problems" : "all";
    }
}

static void print_welcome(const char *proxy, const char *admin, bool lacks_token) {
    fprintf(stderr,
            "\nA built-in client is calling a built-in agent through the proxy. Some of the\n"
            "agent's runs are broken on purpose, and the log shows what the proxy finds.\n\n"
            "  Watch:     %s/\n"
            "  The runs:  curl %s/\n"
            "  Call one:  curl -N %s/content-after-end -H 'Content-Type: application/json' \\\n"
            "               -d '{\"threadId\":\"t1\",\"runId\":\"r1\",\"messages\":[]}'\n"
            "  Metrics:   curl %s/metrics\n"
            "  Your own:  agui-proxy serve --upstream http://localhost:8000\n\n"
            "%sCtrl-C stops the demo.\n",
            admin, proxy, proxy, admin,
            lacks_token ? "The page will show no conversations: --admin is beyond loopback, where\n"
                          "the demo records only with --admin-token-file.\n\n"
                        : "");
}

static void on_ready(void *user, uint16_t listen_port, uint16_t admin_port) {
    struct demo *demo = user;
    char admin[LOCAL_ORIGIN_BYTES];
    local_origin(admin, demo->settings->admin.host, admin_port);
    local_origin(demo->client.origin, demo->settings->listen.host, listen_port);
    print_welcome(demo->client.origin, admin, demo->lacks_token);
    if (!demo_client_start(&demo->client)) {
        demo->client_failed = true;
        kill(getpid(), SIGTERM);
    }
}

static int serve_demo(const struct settings *given, int stop_fd) {
    struct mock_server agent;
    command_block_signals(true); /* the agent's threads must leave them to serve_run() */
    const char *fault = demo_agent_start(&agent, &(struct address){.host = "127.0.0.1"});
    if (fault) {
        return command_fail("cannot start the demo's agent on 127.0.0.1: %s", fault);
    }
    char upstream[LOCAL_ORIGIN_BYTES];
    local_origin(upstream, "127.0.0.1", agent.listener.port);
    struct settings settings = *given;
    settings.upstream = upstream;

    struct demo demo = {
        .settings = &settings,
        .client = {.stop_fd = stop_fd, .palette = terminal_palette(stderr, settings.core.no_color)},
    };
    choose_recording(&demo, &settings);
    int status = serve_run(&settings, on_ready, &demo);
    eventfd_write(stop_fd, 1);
    demo_client_join(&demo.client);
    mock_server_stop(&agent);
    return demo.client_failed ? command_fail("cannot start the demo's client") : status;
}

static int run(struct settings *settings) {
    bool is_client_only = settings_given(&settings->core, "client-only");
    if (settings->demo_agent_only && is_client_only) {
        return command_fail("give --agent-only or --client-only, not both");
    }
    int stop_fd = eventfd(0, EFD_CLOEXEC);
    if (stop_fd < 0) {
        return command_fail("cannot start the demo: %s", strerror(errno));
    }
    int status = settings->demo_agent_only ? demo_run_agent(settings)
                 : is_client_only          ? demo_run_client(settings, stop_fd)
                                           : serve_demo(settings, stop_fd);
    close(stop_fd);
    return status;
}

const struct command_spec demo_command = {
    .name = "demo",
    .command = COMMAND_DEMO,
    .summary = "Watch the proxy at work on a built-in agent with healthy and broken runs",
    .usage = "Usage: agui-proxy demo [FLAGS]\n\n"
             "Runs the proxy in front of a built-in agent with healthy and broken runs, and\n"
             "calls them in a loop until interrupted. Unless --record says otherwise, it records\n"
             "them all, if --admin is on loopback or --admin-token-file is given.\n",
    .run = run,
};
