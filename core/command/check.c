#include "core/command/check.h"

#include "core/command/gate.h"
#include "core/host/paths.h"
#include "core/host/read_file.h"
#include "core/readers/forms.h"
#include "core/readers/given_headers.h"
#include "core/readers/request_file.h"
#include "core/readers/url.h"
#include "core/settings/overrides.h"

#include <stdio.h>
#include <stdlib.h>

const char *check_url(const struct core_settings *settings) {
    const char *target = settings->operands.items[0];
    return url_is_http(target) ? target : NULL;
}

static int check_operands(const struct core_settings *settings,
                          const char *(*find_url_fault)(const char *url)) {
    const agui_host *host = settings->host;
    const struct text_list *operands = &settings->operands;
    for (size_t i = 0; operands->count > 1 && i < operands->count; i++) {
        if (url_is_http(operands->items[i]) || !operand_path(operands->items[i])) {
            return host_fail(host, "a URL or - must be the only target; only files and folders can "
                                   "be checked together");
        }
    }
    if (!operand_path(operands->items[0]) && describe_file(host, NULL).kind == AGUI_FILE_TERMINAL) {
        return host_fail(host, "standard input is a terminal; pipe a recording into it");
    }
    const char *fault = check_url(settings) ? find_url_fault(check_url(settings)) : NULL;
    return fault ? host_fail(host,
                             "the target is not a valid URL: %s; write a space, or a /, ? or # "
                             "in a password, as %%XX",
                             fault)
                 : 0;
}

int check_usage(const struct core_settings *settings,
                const char *(*find_url_fault)(const char *url)) {
    const agui_host *host = settings->host;
    int machine_formats = settings->print_json + settings->print_sarif + settings->print_junit;
    if (settings->operands.count == 0) {
        return host_fail(host,
                         "a target is required: a URL, files or folders, or - for standard input");
    }
    if (machine_formats > 1) {
        return host_fail(host,
                         "choose one of --json, --sarif and --junit; --json-file and the like "
                         "write the others");
    }
    if (machine_formats && settings->group) {
        return host_fail(host, "--group is for text; it cannot go with --json, --sarif or --junit");
    }
    for (size_t i = 0; i < settings->unknown_rules.count; i++) {
        host_warn(host, "\"%s\" names no rule, and is ignored", settings->unknown_rules.items[i]);
    }
    int status = check_operands(settings, find_url_fault);
    return status ? status : given_headers_check(settings);
}

static agui_format chosen_format(const struct core_settings *settings) {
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

int check_open(struct check *check, struct core_settings *settings, bool color,
               bool takes_headers) {
    const agui_host *host = settings->host;
    struct inspection *inspection = &check->inspection;
    agui_format format = chosen_format(settings);
    bool lists_findings =
        gate_has_files(settings) || (format != AGUI_FORMAT_TEXT && format != AGUI_FORMAT_GROUPED);
    check->name = name_target(&settings->operands);
    *inspection = (struct inspection){
        .settings = settings,
        .config = overrides_new_validation(settings, NULL),
        .report = agui_report_new(check->name,
                                  lists_findings ? settings->limits[AGUI_LIMIT_FINDINGS] : 0),
        .request = buffer_with_limit(settings->limits[AGUI_LIMIT_REQUEST_BYTES]),
        .format = format,
        .color = color,
    };
    if (!check->name || !inspection->config || !inspection->report) {
        return host_fail(host, CANNOT_START);
    }
    int status = file_list_init(&check->files, settings);
    status = status ? status : gate_open(settings, &check->files.paths, &inspection->baseline);
    status = status ? status : request_file_read(settings, takes_headers, &inspection->request);
    char folder[PATH_BYTES];
    if (host->resolve(host->user, ".", folder, sizeof folder)) {
        agui_report_set_root(inspection->report, folder);
    }
    agui_report_use_baseline(inspection->report,
                             settings->baseline_file ? inspection->baseline : NULL);
    return status;
}

void check_close(struct check *check) {
    inspection_fini(&check->inspection);
    file_list_fini(&check->files);
    free(check->name);
}

static int print_report(const struct inspection *inspection) {
    const agui_host *host = inspection->settings->host;
    bool is_text = inspection->format == AGUI_FORMAT_TEXT;
    char *text = agui_report_render(
        inspection->report, is_text ? AGUI_FORMAT_SUMMARY : inspection->format, inspection->color);
    if (!text) {
        return host_fail(host, "cannot print the report: out of memory");
    }
    bool is_printed = host_print(host, inspection->has_printed ? "\n" : "") &&
                      host_print(host, text) && host->flush(host->user);
    agui_string_free(text);
    return is_printed ? 0 : host_fail(host, "cannot print the report: %s", host_cause(host).text);
}

/* `gap` is as for gate_close(). */
static int report(const struct inspection *inspection, const char *gap) {
    const agui_host *host = inspection->settings->host;
    host->flush(host->user);
    struct baseline_receipt receipt;
    int status =
        gate_close(inspection->settings, inspection->report, inspection->baseline, gap, &receipt);
    status = print_report(inspection) || gap ? EXIT_TROUBLE : status;
    if (receipt.text[0]) {
        host_tell(host, "wrote", "%s", receipt.text);
    }
    return status;
}

static int fail_on_target(const struct inspection *inspection, const char *name) {
    const agui_host *host = inspection->settings->host;
    host->flush(host->user);
    return host_fail(host, "%s: %s", name, inspection->failure);
}

int check_conclude(struct check *check) {
    const struct inspection *inspection = &check->inspection;
    return inspection->failure[0] ? fail_on_target(inspection, check->name)
                                  : report(inspection, NULL);
}

int check_files(struct check *check) {
    struct inspection *inspection = &check->inspection;
    const struct text_list *operands = &inspection->settings->operands;
    if (!check->files.has_folder && operands->count == 1) {
        forms_inspect(inspection, operands->items[0]);
        return check_conclude(check);
    }
    const char *gap = NULL;
    for (size_t i = 0; i < check->files.paths.count; i++) {
        const char *path = check->files.paths.items[i];
        if (!inspection_begin_file(inspection, path) || !forms_inspect(inspection, path)) {
            fail_on_target(inspection, path);
            agui_report_add_unchecked(inspection->report, inspection->failure, NULL);
            gap = "some file could not be checked";
        }
    }
    return report(inspection, gap);
}
