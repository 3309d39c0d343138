#include "core/command/gate.h"

#include "core/command/own_files.h"
#include "core/command/same_file.h"
#include "core/host/messages.h"
#include "core/host/paths.h"
#include "core/host/read_file.h"
#include "core/host/replace_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_BASELINE_BYTES = 64 * 1024 * 1024 };

static const struct output {
    const char *flag;
    size_t offset;
    agui_format format; /* of a report */
    bool is_baseline;
} outputs[] = {
    {"--json-file", offsetof(struct core_settings, json_file), .format = AGUI_FORMAT_JSON},
    {"--sarif-file", offsetof(struct core_settings, sarif_file), .format = AGUI_FORMAT_SARIF},
    {"--junit-file", offsetof(struct core_settings, junit_file), .format = AGUI_FORMAT_JUNIT},
    {"--write-baseline", offsetof(struct core_settings, new_baseline_file), .is_baseline = true},
};

static const char *path_of(const struct core_settings *settings, const struct output *output) {
    return *(const char *const *)((const char *)settings + output->offset);
}

bool gate_has_files(const struct core_settings *settings) {
    return settings->json_file || settings->sarif_file || settings->junit_file;
}

/* The absolute path without links, even of a file that its folder does not have yet. */
static bool resolve(const agui_host *host, const char *path, char resolved[PATH_BYTES]) {
    if (host->resolve(host->user, path, resolved, PATH_BYTES)) {
        return true;
    }
    const char *name = path + path_folder_size(path);
    char folder[PATH_BYTES];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    if (!host->resolve(host->user, folder, resolved, PATH_BYTES)) {
        return false;
    }
    size_t size = strlen(resolved);
    return snprintf(resolved + size, PATH_BYTES - size, "/%s", name) < (int)(PATH_BYTES - size);
}

/* Whether the run is for accepting the findings, and not for holding them to another baseline. */
static bool accepts_findings(const struct core_settings *settings) {
    const char *old = settings->baseline_file;
    const char *new = settings->new_baseline_file;
    char old_path[PATH_BYTES];
    char new_path[PATH_BYTES];
    return new &&
           (!old || (resolve(settings->host, old, old_path) &&
                     resolve(settings->host, new, new_path) && strcmp(old_path, new_path) == 0));
}

static bool is_in_checked_folder(const struct core_settings *settings, const char *path) {
    const agui_host *host = settings->host;
    char file[PATH_BYTES];
    char folder[PATH_BYTES];
    if (!host->resolve(host->user, path, file, sizeof file)) {
        return false;
    }
    for (size_t i = 0; i < settings->operands.count; i++) {
        if (host->resolve(host->user, settings->operands.items[i], folder, sizeof folder) &&
            slice_starts_with(slice_of(file), slice_of(folder)) && file[strlen(folder)] == '/') {
            return true;
        }
    }
    return false;
}

static const char *find_clash(const struct core_settings *settings, const struct output *output,
                              agui_file_info file, const agui_names *inputs) {
    const agui_host *host = settings->host;
    bool is_input = is_input_of_settings(settings, file) ||
                    (!output->is_baseline && is_same_file(host, file, settings->baseline_file));
    for (size_t i = 0; !is_input && i < inputs->count; i++) {
        is_input = are_one_file(file, describe_file(host, operand_path(inputs->items[i])));
    }
    if (is_input) {
        return "it is also an input, which would be lost";
    }
    const char *path = path_of(settings, output);
    if (output->is_baseline && !may_overwrite(host, path, FILE_BASELINE)) {
        return "it is no baseline, and would be lost; name another file, or delete it";
    }
    if (!output->is_baseline && is_in_checked_folder(settings, path) &&
        !may_overwrite(host, path, FILE_REPORT)) {
        return "it is no report, and would be lost from a folder that is checked";
    }
    for (const struct output *earlier = outputs; earlier < output; earlier++) {
        if (is_same_file(host, file, path_of(settings, earlier))) {
            return "another report goes there";
        }
    }
    return NULL;
}

/* Each function from here on that returns a string says why it failed, or returns NULL. The string
 * may be in `cause`. */

static const char *blame_host(const agui_host *host, struct cause *cause) {
    *cause = host_cause(host);
    return cause->text;
}

/* A missing file is made for the trial, which also shows what other paths lead to it. */
static const char *find_write_fault(const struct core_settings *settings,
                                    const struct output *output, const agui_names *inputs,
                                    struct cause *cause) {
    const agui_host *host = settings->host;
    const char *path = path_of(settings, output);
    if (output->is_baseline && strcmp(path, "-") == 0) {
        return "a baseline needs a file, as standard output has the report";
    }
    bool is_new = describe_file(host, path).kind == AGUI_FILE_MISSING;
    if (is_new && !host->create(host->user, path, "", 0, 0)) {
        /* Its folder takes other files, so the name is in use. */
        return can_replace_file(host, path, cause) ? "it is a link that leads nowhere"
                                                   : cause->text;
    }
    agui_file_info file = describe_file(host, path);
    const char *fault = !host->may_write(host->user, path) ? blame_host(host, cause)
                        : output->is_baseline && !can_replace_file(host, path, cause) ? cause->text
                        : file.kind == AGUI_FILE_FOLDER
                            ? "Is a directory"
                            : find_clash(settings, output, file, inputs);
    if (is_new) {
        host->remove(host->user, path);
    }
    return fault;
}

static int read_baseline(const struct core_settings *settings, agui_baseline *baseline) {
    const agui_host *host = settings->host;
    const char *path = settings->baseline_file;
    bool is_missing = describe_file(host, path).kind == AGUI_FILE_MISSING;
    struct buffer text = buffer_with_limit(MAX_BASELINE_BYTES);
    struct cause cause;
    bool is_read = read_file(host, path, &text, &cause);
    int64_t line = 0;
    const char *fault = is_read ? agui_baseline_read(baseline, text.data, text.size, &line) : NULL;
    buffer_fini(&text);
    if (!is_read && !(is_missing && accepts_findings(settings))) {
        return host_fail(host, "--baseline: cannot read %s: %s%s", path, cause.text,
                         is_missing ? "; --write-baseline makes one" : "");
    }
    return fault ? host_fail(host, "--baseline: %s: line %" PRId64 ": %s", path, line, fault) : 0;
}

int gate_open(const struct core_settings *settings, const agui_names *inputs,
              agui_baseline **baseline) {
    const agui_host *host = settings->host;
    for (const struct output *output = outputs; output < outputs + COUNT_OF(outputs); output++) {
        const char *path = path_of(settings, output);
        struct cause cause;
        const char *fault = path ? find_write_fault(settings, output, inputs, &cause) : NULL;
        if (fault) {
            return host_fail(host, "%s: cannot write %s: %s", output->flag, path, fault);
        }
    }
    if (!settings->baseline_file && !settings->new_baseline_file) {
        return 0;
    }
    unsigned char key[16];
    *baseline = host->random(host->user, key, sizeof key) ? agui_baseline_new(key) : NULL;
    if (!*baseline) {
        return host_fail(host, CANNOT_START);
    }
    return settings->baseline_file ? read_baseline(settings, *baseline) : 0;
}

static const char *write_report(const agui_host *host, const agui_report *report,
                                agui_format format, const char *path, struct cause *cause) {
    char *text = agui_report_render(report, format, false);
    const char *fault = !text ? "out of memory"
                        : host->write(host->user, path, text, strlen(text))
                            ? NULL
                            : blame_host(host, cause);
    agui_string_free(text);
    return fault;
}

static bool keep_old_entries(const agui_host *host, agui_baseline *baseline, bool is_partial,
                             const char *path, size_t *kept, struct cause *cause) {
    if (file_kind_of(host, path) == FILE_BLANK) {
        return true;
    }
    struct buffer old = buffer_with_limit(MAX_BASELINE_BYTES);
    bool is_read = read_file(host, path, &old, cause);
    *kept = is_read ? agui_baseline_keep(baseline, old.data, old.size, is_partial) : 0;
    buffer_fini(&old);
    return is_read;
}

static void fill_receipt(struct baseline_receipt *receipt, const char *path, const char *text,
                         size_t kept, bool is_partial) {
    int64_t entries = count_line_ends(slice_of(text)) - 1;
    char remark[128];
    snprintf(remark, sizeof remark, "; kept %zu that did not occur, as %s", kept,
             is_partial ? "not everything was checked" : "some rules are off");
    snprintf(receipt->text, sizeof receipt->text, "%.512s, with %" PRId64 " %s%s", path, entries,
             entries == 1 ? "entry" : "entries", kept ? remark : "");
}

static const char *write_baseline(const agui_host *host, agui_baseline *baseline, bool is_partial,
                                  const char *path, struct baseline_receipt *receipt,
                                  struct cause *cause) {
    size_t kept = 0;
    if (!keep_old_entries(host, baseline, is_partial, path, &kept, cause)) {
        return cause->text;
    }
    char *text = agui_baseline_render(baseline);
    if (!text) {
        return "the findings come to more than 10,000 entries, or memory ran out; turn off the "
               "rule that floods it, or name routes";
    }
    const char *fault = replace_file(host, path, text, cause) ? NULL : cause->text;
    if (!fault) {
        fill_receipt(receipt, path, text, kept, is_partial);
    }
    agui_string_free(text);
    return fault;
}

static agui_severity failing_severity(const struct core_settings *settings) {
    if (accepts_findings(settings)) {
        return AGUI_SEVERITY_OFF;
    }
    if (!settings->fail_on) {
        bool is_gate = settings->command == COMMAND_CHECK || settings->max_warnings != SIZE_MAX ||
                       settings->baseline_file;
        return is_gate ? AGUI_SEVERITY_ERROR : AGUI_SEVERITY_OFF;
    }
    return strcmp(settings->fail_on, "error") == 0     ? AGUI_SEVERITY_ERROR
           : strcmp(settings->fail_on, "warning") == 0 ? AGUI_SEVERITY_WARNING
                                                       : AGUI_SEVERITY_OFF;
}

bool gate_is_asked_for(const struct core_settings *settings) {
    return gate_has_files(settings) || settings->new_baseline_file ||
           failing_severity(settings) != AGUI_SEVERITY_OFF;
}

int gate_close(const struct core_settings *settings, const agui_report *report,
               agui_baseline *baseline, const char *gap, struct baseline_receipt *receipt) {
    receipt->text[0] = '\0';
    int64_t max_warnings =
        settings->max_warnings == SIZE_MAX ? -1 : (int64_t)settings->max_warnings;
    int status = agui_report_passes(report, failing_severity(settings), max_warnings)
                     ? EXIT_SUCCESS
                     : EXIT_FINDINGS;
    for (const struct output *output = outputs; output < outputs + COUNT_OF(outputs); output++) {
        const char *path = path_of(settings, output);
        struct cause cause;
        const char *fault =
            !path ? NULL
            : !output->is_baseline
                ? write_report(settings->host, report, output->format, path, &cause)
            : gap ? gap
                  : write_baseline(settings->host, baseline, agui_report_is_partial(report), path,
                                   receipt, &cause);
        if (fault) {
            status =
                host_fail(settings->host, "%s: cannot write %s: %s", output->flag, path, fault);
        }
    }
    return status;
}
