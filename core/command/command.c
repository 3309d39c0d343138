/* The command agui-validate. */
#include "core/base/time_units.h"
#include "core/command/call.h"
#include "core/command/check.h"
#include "core/host/messages.h"
#include "core/json/build.h"
#include "core/readers/given_headers.h"
#include "core/readers/url.h"
#include "core/settings/arguments.h"
#include "core/settings/catalog_files.h"
#include "core/settings/help.h"
#include "core/settings/value.h"

#include <stdlib.h>

#define NAME "agui-validate"
#define USAGE                                                                                      \
    "Usage: " NAME " TARGET... [FLAGS]\n\n"                                                        \
    "Validates TARGET: an agent's http or https URL, which is sent one run; files and\n"           \
    "folders, which give one report; or - for standard input.\n\n" CHECK_FORMS_HELP

struct agui_command {
    struct core_settings settings;
    struct check check;
    bool may_color;
    char *call; /* as JSON; NULL unless the target is a URL */
};

agui_command *agui_command_new(const agui_host *host, bool may_color) {
    agui_command *command = calloc(1, sizeof *command);
    if (command) {
        command->settings =
            (struct core_settings){.host = host, .table = &CORE_SETTINGS, .command = COMMAND_CHECK};
        command->may_color = may_color;
    }
    return command;
}

void agui_command_free(agui_command *command) {
    if (command) {
        check_close(&command->check);
        core_settings_fini(&command->settings);
        free(command->call);
        free(command);
    }
}

static double in_milliseconds(agui_time duration) {
    return (double)duration / MILLISECOND;
}

static char *describe_call(const struct core_settings *settings, const struct fields *fields) {
    json_t *headers = json_array();
    for (struct field field = {0}; fields_next(fields, &field);) {
        headers = array_with(
            headers, json_pack("[oo]", text_to_json(field.name), text_to_json(field.value)));
    }
    json_t *call = json_pack("{so so sf sf sf}", "url", text_to_json(check_url(settings)),
                             "headers", headers, "timeoutMs", in_milliseconds(settings->timeout),
                             "keepaliveWindowMs", in_milliseconds(settings->keepalive_window),
                             "stallWindowMs", in_milliseconds(settings->stall_window));
    char *text = fields->bytes.status == BUFFER_OK ? json_dumps(call, JSON_COMPACT) : NULL;
    json_decref(call);
    return text;
}

static bool begin_call(agui_command *command) {
    const struct core_settings *settings = &command->settings;
    struct inspection *inspection = &command->check.inspection;
    char *target = url_copy_path(check_url(settings));
    struct fields fields = fields_with_limit(SIZE_MAX);
    given_headers_add(&fields, &settings->headers, CHECK_ACCEPT);
    add_default_header(&fields, "User-Agent", NAME);
    command->call = describe_call(settings, &fields);
    bool has_begun = ((command->call && target) || inspection_fail(inspection, "out of memory")) &&
                     call_prepare_run(inspection) &&
                     inspection_begin(inspection, AGUI_SOURCE_ENDPOINT, (struct presentation){0});
    if (has_begun) {
        inspection_take(inspection,
                        &(struct step){STEP_REQUEST_HEAD, .bytes = buffer_slice(&fields.bytes),
                                       .method = "POST", .target = target});
        inspection_take(inspection, &(struct step){STEP_REQUEST_BODY,
                                                   .bytes = buffer_slice(&inspection->request)});
    }
    fields_fini(&fields);
    free(target);
    return has_begun;
}

static int run(agui_command *command) {
    struct core_settings *settings = &command->settings;
    if (!settings_fill_defaults(settings) || !catalog_files_read(settings, NULL, 0)) {
        return host_fail(settings->host, "%s", settings->error);
    }
    int status = check_usage(settings, url_find_fault);
    if (status) {
        return status;
    }
    const char *url = check_url(settings);
    /* The packages refuse them everywhere, as fetch() does. */
    if (url && url_has_credentials(url)) {
        return host_fail(settings->host,
                         "give credentials in an Authorization header, not in the URL");
    }
    status = check_open(&command->check, settings, command->may_color && !settings->no_color, true);
    return status                ? status
           : !url                ? check_files(&command->check)
           : begin_call(command) ? AGUI_COMMAND_CALLS
                                 : check_conclude(&command->check);
}

int agui_command_start(agui_command *command, size_t count, const char *const arguments[]) {
    struct core_settings *settings = &command->settings;
    const agui_host *host = settings->host;
    switch (arguments_read(settings, count, arguments)) {
    case SETTINGS_OK:
        return run(command);
    case SETTINGS_BAD:
        return host_fail(host, "%s", settings->error);
    case SETTINGS_WANT_HELP:
        host_print(host, USAGE);
        settings_print_help(settings);
        break;
    case SETTINGS_WANT_VERSION:
        host_printf(host, "%s\n", agui_version());
        break;
    }
    host->flush(host->user);
    return EXIT_SUCCESS;
}

const char *agui_command_call(const agui_command *command) {
    return command->call;
}

const void *agui_command_body(const agui_command *command, size_t *size) {
    *size = command->check.inspection.request.size;
    return command->check.inspection.request.data;
}

agui_validator *agui_command_validator(agui_command *command) {
    return command->check.inspection.validator;
}

int agui_command_finish(agui_command *command, int status, const char *error, bool has_timed_out,
                        agui_time now) {
    struct inspection *inspection = &command->check.inspection;
    struct call_result result = {status, has_timed_out ? "it timed out" : error, .is_run = true};
    inspection->presentation.has_timed_out = has_timed_out;
    agui_ending ending = call_settle(inspection, result);
    agui_validator_finish(inspection->validator, ending, now);
    agui_outcome outcome = agui_validator_summary(inspection->validator)->outcome;
    char fault[FAILURE_BYTES] = "";
    call_explain(inspection, result, inspection_end(inspection, ending, now), fault);
    call_conclude_run(inspection, fault, outcome);
    return check_conclude(&command->check);
}
