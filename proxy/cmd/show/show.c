/* The `show` command: reads a file as `check` does, and prints the conversation in it. */
#include "core/readers/forms.h"
#include "core/readers/request_file.h"
#include "core/readers/url.h"
#include "core/settings/overrides.h"
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/show/choice.h"
#include "proxy/system/progress.h"
#include "proxy/system/terminal.h"

#include <errno.h>
#include <unistd.h>

static int check_usage(const struct settings *settings) {
    if (settings->core.operands.count == 0) {
        return command_fail("a file is required, or - for standard input");
    }
    const char *path = settings->core.operands.items[0];
    if (url_is_http(path)) {
        return command_fail("show reads files, not URLs; save the response with curl -siN first");
    }
    if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO)) {
        return command_fail("standard input is a terminal; pipe a recording into it");
    }
    return 0;
}

static int show_file(struct inspection *inspection, struct choice *choice, const char *path) {
    const char *name = strcmp(path, "-") == 0 ? "stdin" : path;
    progress_start();
    bool is_read = forms_inspect(inspection, path);
    progress_hide();
    if (!is_read) {
        return command_fail("%s: %s", name, inspection->failure);
    }
    int status = choice_explain(choice, name, inspection->request.size > 0);
    if (!status && (fputs(choice->conversation, stdout) < 0 || fflush(stdout) != 0)) {
        status = command_fail("cannot print the conversation: %s", strerror(errno));
    }
    return status;
}

static int run(struct settings *settings) {
    int status = check_usage(settings);
    if (status) {
        return status;
    }
    struct choice choice;
    choice_init(&choice, settings->har_entry,
                settings->core.print_json ? AGUI_FORMAT_JSON : AGUI_FORMAT_TEXT,
                *terminal_palette(stdout, settings->core.no_color)->reset);
    struct inspection inspection = {
        .settings = &settings->core,
        .config = overrides_new_validation(&settings->core, NULL),
        .report = agui_report_new("", 0),
        .request = buffer_with_limit(settings->core.limits[AGUI_LIMIT_REQUEST_BYTES]),
        .on_progress = progress_show,
        .viewer = &choice.viewer,
    };
    if (!inspection.config || !inspection.report) {
        status = command_fail(CANNOT_START);
    }
    status = status ? status : request_file_read(&settings->core, false, &inspection.request);
    status = status ? status : show_file(&inspection, &choice, settings->core.operands.items[0]);
    inspection_fini(&inspection);
    choice_fini(&choice);
    return status;
}

const struct command_spec show_command = {
    .name = "show",
    .command = COMMAND_SHOW,
    .operand = OPERAND_FILE,
    .summary = "Print the chat that a capture or a recording leaves the user with",
    .usage =
        "Usage: agui-proxy show FILE [FLAGS]\n\n"
        "Prints the messages and the state that the official client ends up with, and\n"
        "each finding beside its message. FILE is any file that check reads, or - for\n"
        "standard input. Of a HAR export it shows the last run, unless --entry says which.\n\n"
        "Exits with 0 if it printed the conversation, whatever the findings, and else with 2.\n",
    .run = run,
};
