/* The `check` command: validates a URL, or files, once. */
#include "config/load.h"
#include "config/overrides.h"
#include "config/table.h"
#include "proxy/cmd/check/agent.h"
#include "proxy/cmd/check/forms.h"
#include "proxy/cmd/check/probe.h"
#include "proxy/cmd/check/request_file.h"
#include "proxy/cmd/check/url.h"
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/common/file_list.h"
#include "proxy/cmd/common/gate.h"
#include "proxy/cmd/scenarios/selection.h"
#include "proxy/system/clock.h"
#include "proxy/system/terminal.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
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

static int check_operands(const struct settings *settings) {
    const struct text_list *operands = &settings->operands;
    for (size_t i = 0; operands->count > 1 && i < operands->count; i++) {
        if (url_is_http(operands->items[i]) || strcmp(operands->items[i], "-") == 0) {
            return command_fail("a URL or - must be the only target; only files and folders can "
                                "be checked together");
        }
    }
    if (!url_is_http(operands->items[0]) && settings->scenarios.count) {
        return command_fail("--scenarios needs an agent's http or https URL as the target");
    }
    if (!url_is_http(operands->items[0]) && settings_source(settings, "capture") == SOURCE_FLAG) {
        return command_fail("--capture saves exchanges with an agent, so it needs a URL as the "
                            "target");
    }
    return check_target(operands->items[0]);
}

static int check_usage(const struct settings *settings) {
    int machine_formats = settings->print_json + settings->print_sarif + settings->print_junit;
    if (settings->operands.count == 0) {
        return command_fail(
            "a target is required: a URL, files or folders, or - for standard input");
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
    int status = check_operands(settings);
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
static char *name_target(const struct text_list *operands) {
    const char *target = operands->items[0];
    if (url_is_http(target)) {
        return url_without_secrets(target);
    }
    if (operands->count > 1) {
        char *name;
        return asprintf(&name, "%s and %zu more", target, operands->count - 1) < 0 ? NULL : name;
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

/* `gap` is as for gate_close(). */
static int conclude(const struct inspection *inspection, const char *gap) {
    fflush(stdout);
    struct baseline_receipt receipt;
    int status =
        gate_close(inspection->settings, inspection->report, inspection->baseline, gap, &receipt);
    status = print_report(inspection) || gap ? EXIT_TROUBLE : status;
    if (receipt.text[0]) {
        command_tell("wrote", "%s", receipt.text);
    }
    return status;
}

static int fail_on_target(struct inspection *inspection, const char *name) {
    progress_hide(&inspection->progress);
    fflush(stdout);
    return command_fail("%s: %s", name, inspection->failure);
}

static int inspect_one(struct inspection *inspection, const char *target, const char *name) {
    bool is_done =
        url_is_http(target) ? agent_inspect(inspection, target) : forms_inspect(inspection, target);
    progress_hide(&inspection->progress);
    return is_done ? conclude(inspection, NULL) : fail_on_target(inspection, name);
}

static int inspect_several(struct inspection *inspection, const struct file_list *files) {
    const char *gap = NULL;
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->paths[i];
        if (!inspection_begin_file(inspection, path) || !forms_inspect(inspection, path)) {
            fail_on_target(inspection, path);
            agui_report_add_unchecked(inspection->report, inspection->failure, NULL);
            gap = "some file could not be checked";
        }
    }
    progress_hide(&inspection->progress);
    return conclude(inspection, gap);
}

/* Baselines and fingerprints call a route by the name that `serve` has for it. */
static bool load_routing(const struct settings *settings, struct settings *routing) {
    struct stat status;
    const char *path = settings->config_file;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    char *arguments[] = {"serve", "--config", (char *)path, NULL};
    bool is_loaded =
        settings_load(routing, COMMAND_SERVE, COUNT_OF(arguments) - 1, arguments) == SETTINGS_OK;
    if (!is_loaded && (settings->baseline_file || settings->new_baseline_file)) {
        command_warn("routes go by their paths, as serve would refuse this: %s", routing->error);
    }
    return is_loaded;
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
    agui_format format = chosen_format(settings);
    bool lists_findings =
        gate_has_files(settings) || (format != AGUI_FORMAT_TEXT && format != AGUI_FORMAT_GROUPED);
    char *name = name_target(&settings->operands);
    struct settings routing = {0};
    struct file_list files = {0};
    struct inspection inspection = {
        .settings = settings,
        .config = overrides_new_validation(settings, NULL),
        .report = agui_report_new(name, lists_findings ? settings->limits[AGUI_LIMIT_FINDINGS] : 0),
        .routing = load_routing(settings, &routing) ? &routing : NULL,
        .request = buffer_with_limit(settings->limits[AGUI_LIMIT_REQUEST_BYTES]),
        .format = format,
        .color = *terminal_palette(stdout, settings->no_color)->reset,
        .progress = progress_start(),
    };
    if (!name || !inspection.config || !inspection.report) {
        status = command_fail("cannot start: %s", strerror(errno));
    }
    status = status ? status : file_list_init(&files, settings);
    status = status ? status : gate_open(settings, files.paths, files.count, &inspection.baseline);
    status = status ? status : request_file_read(settings, &inspection.request);
    status = status ? status : load_scenarios(settings, &inspection);
    if (!status) {
        char folder[PATH_MAX];
        if (getcwd(folder, sizeof folder)) {
            agui_report_set_root(inspection.report, folder);
        }
        agui_report_use_baseline(inspection.report,
                                 settings->baseline_file ? inspection.baseline : NULL);
        status = files.has_folder || settings->operands.count > 1
                     ? inspect_several(&inspection, &files)
                     : inspect_one(&inspection, settings->operands.items[0], name);
    }
    inspection_fini(&inspection);
    file_list_fini(&files);
    settings_fini(&routing);
    free(name);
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
             "whole conversations. A file holds JSONL, SSE, the output of curl -i, a JSON array\n"
             "of events, a HAR or DevTools export, a capture from serve, or bare A2UI.\n\n"
             "Exits with 0 if it passes, 1 for findings, and 2 if it could not be checked.\n",
    .run = run,
};
