/* The `redact` command: prints a capture without its words, and tells of findings that changed. */
#include "core/redact/redact.h"

#include "core/host/read_file.h"
#include "core/json/scan.h"
#include "core/readers/signs.h"
#include "core/settings/catalogs.h"
#include "proxy/cmd/common/command.h"
#include "proxy/record/redaction.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_WARNINGS = 20 };

static void warn_of_findings(struct jvalue list, const char *what) {
    size_t count = 0;
    for (struct jwalk walk = jwalk_items(list); jwalk_next(&walk);) {
        if (++count > MOST_WARNINGS) {
            continue;
        }
        struct slice rule = JVALUE_PREFIX(jvalue_get(walk.value, "rule"));
        struct jvalue pointer = jvalue_get(walk.value, "pointer");
        double event = jvalue_number(jvalue_get(walk.value, "eventIndex"));
        char place[sizeof " at event 18446744073709551615"] = "";
        if (event >= 0) {
            snprintf(place, sizeof place, " at event %.0f", event);
        }
        bool has_pointer = jvalue_is_nonempty_string(pointer);
        command_warn("%.*s%s%s%s %s", (int)rule.size, rule.data ? rule.data : "", place,
                     has_pointer ? " in " : "", has_pointer ? jvalue_show(pointer).text : "", what);
    }
    if (count > MOST_WARNINGS) {
        command_warn("and so for %zu more; the member \"redacted\" lists them all",
                     count - MOST_WARNINGS);
    }
}

static int print_redacted(const char *name, struct slice text, struct catalog_list catalogs) {
    const char *fault = find_text_fault(text);
    if (fault) {
        return command_fail("%s: %s", name, fault);
    }
    if (!memmem(text.data, text.size, CAPTURE_FORMAT, strlen(CAPTURE_FORMAT))) {
        return command_fail("%s: this is not a capture; redact reads the files that "
                            "`serve --capture` writes and the page downloads",
                            name);
    }
    struct buffer out = buffer_with_limit(UINT32_MAX);
    char error[SETTINGS_ERROR_BYTES];
    int status = EXIT_SUCCESS;
    struct capture capture;
    if (!capture_read(&capture, text, error) ||
        !redact_as_recorded(&capture, catalogs, &out, error)) {
        status = command_fail("%s: %s", name, error);
    } else if (fwrite(out.data, 1, out.size, stdout) != out.size || fflush(stdout) != 0) {
        status = command_fail("cannot print the capture: %s", strerror(errno));
    } else {
        struct catalog_comparison comparison = catalogs_compare(catalogs, capture.settings);
        if (*comparison.lack) {
            command_warn("%s", comparison.lack);
        }
        struct jvalue file = scan_json(buffer_slice(&out), SCAN_MAX_DEPTH).value;
        struct jvalue mark = jvalue_get(file, "redacted");
        warn_of_findings(jvalue_get(mark, REDACTED_LOST),
                         "does not replay from the redacted capture");
        warn_of_findings(jvalue_get(mark, REDACTED_ADDED),
                         "replays only from the redacted capture");
    }
    transcript_clear(&capture.transcript);
    buffer_fini(&out);
    return status;
}

static int run(struct settings *settings) {
    if (settings->core.operands.count == 0) {
        return command_fail("a capture is required, or - for standard input");
    }
    const char *path = settings->core.operands.items[0];
    bool is_stdin = strcmp(path, "-") == 0;
    if (is_stdin && isatty(STDIN_FILENO)) {
        return command_fail("standard input is a terminal; pipe a capture into it");
    }
    const char *name = is_stdin ? "stdin" : path;
    struct buffer text = buffer_with_limit(CAPTURE_MAX_BYTES);
    struct cause cause;
    bool is_read = read_file(&SYSTEM_HOST, operand_path(path), &text, &cause);
    int status = text.status == BUFFER_FULL
                     ? command_fail("%s: this is larger than any capture", name)
                 : !is_read ? command_fail("%s: cannot read it: %s", name, cause.text)
                            : print_redacted(name, buffer_slice(&text), settings->core.catalogs);
    buffer_fini(&text);
    return status;
}

const struct command_spec redact_command = {
    .name = "redact",
    .command = COMMAND_REDACT,
    .operand = OPERAND_FILE,
    .summary = "Print a capture without its words, so that it can be passed on",
    .usage = "Usage: agui-proxy redact CAPTURE\n\n"
             "Prints the capture with stand-ins for its text, arguments, results, state values,\n"
             "attachments and error messages. Ids, types, keys, lengths and timing stay, and\n"
             "check finds the same in it. A warning names each finding that differs.\n"
             "CAPTURE is a file, or - for standard input.\n\n"
             "Exits with 0 if it printed the capture, and else with 2.\n",
    .run = run,
};
