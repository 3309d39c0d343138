/* The `check` command: validates a URL, or files, once. */
#include "core/command/check.h"

#include "config/load.h"
#include "config/routes.h"
#include "config/table.h"
#include "core/command/call.h"
#include "core/host/read_file.h"
#include "proxy/cmd/check/endpoint.h"
#include "proxy/cmd/check/scenarios.h"
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/scenarios/selection.h"
#include "proxy/system/clock.h"
#include "proxy/system/progress.h"
#include "proxy/system/terminal.h"

#include <curl/curl.h>

enum { SCENARIO_TIMEOUT = 120 * SECOND };

static const char *find_fault_for_curl(const char *url) {
    CURLU *parsed = curl_url();
    CURLUcode code = parsed ? curl_url_set(parsed, CURLUPART_URL, url, 0) : CURLUE_OUT_OF_MEMORY;
    curl_url_cleanup(parsed);
    return code == CURLUE_OK ? NULL : curl_url_strerror(code);
}

static int refuse_flags_for_urls(const struct settings *settings) {
    if (settings->scenarios.count) {
        return command_fail("--scenarios needs an agent's http or https URL as the target");
    }
    if (settings_source(&settings->core, "capture") == SOURCE_FLAG) {
        return command_fail("--capture saves exchanges with an agent, so it needs a URL as the "
                            "target");
    }
    return 0;
}

/* Baselines and fingerprints call a route by the name that `serve` has for it. */
static bool load_routing(const struct core_settings *settings, struct settings *routing) {
    const char *path = settings->config_file;
    if (!path || describe_file(&SYSTEM_HOST, path).kind != AGUI_FILE_REGULAR) {
        return false;
    }
    char *arguments[] = {"serve", "--config", (char *)path, NULL};
    bool is_loaded = settings_load(routing, &SYSTEM_HOST, COMMAND_SERVE, COUNT_OF(arguments) - 1,
                                   arguments) == SETTINGS_OK;
    if (!is_loaded && (settings->baseline_file || settings->new_baseline_file)) {
        command_warn("routes go by their paths, as serve would refuse this: %s",
                     routing->core.error);
    }
    return is_loaded;
}

static const char *find_route_name(const void *user, const char *path) {
    const struct settings *routing = user;
    size_t index = routes_match(routing, path);
    return index < routing->route_count ? routing->routes[index].name : NULL;
}

static int check_one_run(struct check *check, const char *url) {
    struct inspection *inspection = &check->inspection;
    struct reply reply;
    if (call_prepare_run(inspection) &&
        endpoint_call(inspection,
                      &(struct call){.url = url, .body = buffer_slice(&inspection->request)},
                      &reply)) {
        call_conclude_run(inspection, reply.fault, reply.outcome);
    }
    return check_conclude(check);
}

static int check_scenarios(struct check *check, struct settings *settings, const char *url) {
    /* One request that hangs must not keep the others from being tried. */
    settings->core.timeout = settings->core.timeout ? settings->core.timeout : SCENARIO_TIMEOUT;
    json_t *selection = selection_load(&settings->scenarios);
    if (!selection) {
        return EXIT_TROUBLE;
    }
    scenarios_play(&check->inspection, selection, url);
    json_decref(selection);
    return check_conclude(check);
}

static int run(struct settings *settings) {
    struct core_settings *core = &settings->core;
    int status = check_usage(core, find_fault_for_curl);
    const char *url = status ? NULL : check_url(core);
    status = status || url ? status : refuse_flags_for_urls(settings);
    if (status) {
        return status;
    }
    struct settings routing = {0};
    struct check check = {0};
    bool has_routing = load_routing(core, &routing);
    status = check_open(&check, core, *terminal_palette(stdout, core->no_color)->reset,
                        !settings->scenarios.count);
    if (!status) {
        check.inspection.routes =
            (struct route_names){&routing, has_routing ? find_route_name : NULL};
        check.inspection.on_progress = progress_show;
        progress_start();
        status = !url                        ? check_files(&check)
                 : settings->scenarios.count ? check_scenarios(&check, settings, url)
                                             : check_one_run(&check, url);
    }
    check_close(&check);
    settings_fini(&routing);
    return status;
}

const struct command_spec check_command = {
    .name = "check",
    .command = COMMAND_CHECK,
    .operand = OPERAND_TARGET,
    .takes_many = true,
    .summary = "Validate a URL, recordings or standard input once",
    .usage = "Usage: agui-proxy check TARGET... [FLAGS]\n\n"
             "Validates TARGET: an agent's http or https URL; files and folders, which give\n"
             "one report; or - for standard input. A URL is sent one run, or with --scenarios\n"
             "whole conversations.\n\n" CHECK_FORMS_HELP,
    .run = run,
};
