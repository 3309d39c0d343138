/* The `check` command: validates a URL or a file once. */
#include "config/overrides.h"
#include "proxy/cmd/check/agent.h"
#include "proxy/cmd/check/forms.h"
#include "proxy/cmd/check/probe.h"
#include "proxy/cmd/check/request_file.h"
#include "proxy/cmd/check/url.h"
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/common/gate.h"
#include "proxy/cmd/scenarios/selection.h"
#include "proxy/system/clock.h"
#include "proxy/system/terminal.h"

#include <errno.h>
#include <unistd.h>

enum { SCENARIO_TIMEOUT = 120 * SECOND };

static int check_target(const char *target) {
    if (strcmp(target, "-") == 0 && isatty(STDIN_FILENO)) {
        return command_fail("standard input is a terminal; pipe a recording into it");
    }
    const char *fault = url_is_http(target) ? url_find_fault(target) : NULL;
    return fault ? command_fail("the target is not a valid URL: %s; write a space, or a /, ? or # "
                                "in a password, as %%XX",
                                fault)
                 : 0;
}

static int check_usage(const struct settings *settings) {
    int machine_formats = settings->print_json + settings->print_sarif + settings->print_junit;
    if (settings->operands.count == 0) {
        return command_fail("a target is required: a URL, a file, or - for standard input");
    }
    if (machine_formats > 1) {
        return command_fail("choose one of --json, --sarif and --junit; --json-file and the like "
                            "write the others");
    }
    if (machine_formats && settings->group) {
        return command_fail("--group is for text; it cannot go with --json, --sarif or --junit");
    }
    for (size_t i = 0; i < settings->unknown_rules.count; i++) {
        command_warn("\"%s\" names no rule, and is ignored", settings->unknown_rules.items[i]);
    }
    int status = check_target(settings->operands.items[0]);
    return status ? status : probe_check_headers(&settings->headers);
}

static agui_format chosen_format(const struct settings *settings) {
    return settings->print_json    ? AGUI_FORMAT_JSON
           : settings->print_sarif ? AGUI_FORMAT_SARIF
           : settings->print_junit ? AGUI_FORMAT_JUNIT
           : settings->group       ? AGUI_FORMAT_GROUPED
                                   : AGUI_FORMAT_TEXT;
}

/* The target as reports name it, for the caller to free. */
static char *name_target(const char *target) {
    if (url_is_http(target)) {
        return url_without_secrets(target);
    }
    /* In a report, "stdin" always means standard input. */
    return strdup(strcmp(target, "-") == 0       ? "stdin"
                  : strcmp(target, "stdin") == 0 ? "./stdin"
                                                 : target);
}

static int print_report(const struct inspection *inspection) {
    bool is_text = inspection->format == AGUI_FORMAT_TEXT;
    char *text = agui_report_render(
        inspection->report, is_text ? AGUI_FORMAT_SUMMARY : inspection->format, inspection->color);
    bool is_printed = text && fputs(inspection->has_printed ? "\n" : "", stdout) >= 0 &&
                      fputs(text, stdout) >= 0 && fflush(stdout) == 0 && !ferror(stdout);
    agui_string_free(text);
    return is_printed ? 0 : command_fail("cannot print the report: %s", strerror(errno));
}

static int inspect(struct inspection *inspection, const char *target, const char *name) {
    bool is_done =
        url_is_http(target) ? agent_inspect(inspection, target) : forms_inspect(inspection, target);
    progress_hide(&inspection->progress);
    if (!is_done) {
        fflush(stdout);
        return command_fail("%s: %s", name, inspection->failure);
    }
    int status = gate_close(inspection->settings, inspection->report);
    return print_report(inspection) ? EXIT_TROUBLE : status;
}

static int load_scenarios(struct settings *settings, struct inspection *inspection) {
    if (settings->scenarios.count == 0) {
        return 0;
    }
    /* One request that hangs must not keep the others from being tried. */
    settings->timeout = settings->timeout ? settings->timeout : SCENARIO_TIMEOUT;
    inspection->scenarios = selection_load(&settings->scenarios);
    return inspection->scenarios ? 0 : EXIT_TROUBLE;
}

static int run(struct settings *settings) {
    int status = check_usage(settings);
    if (status) {
        return status;
    }
    const char *target = settings->operands.items[0];
    agui_format format = chosen_format(settings);
    bool lists_findings =
        gate_has_files(settings) || (format != AGUI_FORMAT_TEXT && format != AGUI_FORMAT_GROUPED);
    char *name = name_target(target);
    struct inspection inspection = {
        .settings = settings,
        .config = overrides_new_validation(settings, NULL),
        .report = agui_report_new(name, lists_findings ? settings->limits[AGUI_LIMIT_FINDINGS] : 0),
        .request = buffer_with_limit(settings->limits[AGUI_LIMIT_REQUEST_BYTES]),
        .format = format,
        .color = *terminal_palette(stdout, settings->no_color)->reset,
        .progress = progress_start(),
    };
    if (!name || !inspection.config || !inspection.report) {
        status = command_fail("cannot start: %s", strerror(errno));
    }
    status = status ? status
                    : gate_probe_files(settings, strcmp(target, "-") == 0 ? "/dev/stdin" : target);
    status = status ? status : request_file_read(settings, &inspection.request);
    status = status ? status : load_scenarios(settings, &inspection);
    status = status ? status : inspect(&inspection, target, name);
    inspection_fini(&inspection);
    free(name);
    return status;
}

const struct command_spec check_command = {
    .name = "check",
    .command = COMMAND_CHECK,
    .operand = OPERAND_TARGET,
    .summary = "Validate a URL, a recording or standard input once",
    .usage = "Usage: agui-proxy check TARGET [FLAGS]\n\n"
             "Validates TARGET: an agent's http or https URL, which is sent one run; a file;\n"
             "or - for standard input. A file holds JSONL, SSE, the output of curl -i, a JSON\n"
             "array of events, a browser's HAR export, a capture from serve, or bare A2UI.\n\n"
             "Exits with 0 if it passes, 1 for findings, and 2 if it could not be checked.\n",
    .run = run,
};
