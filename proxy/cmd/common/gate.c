#include "proxy/cmd/common/gate.h"

#include "config/read_file.h"
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/common/own_files.h"
#include "proxy/cmd/common/replace_file.h"
#include "proxy/cmd/common/same_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_BASELINE_BYTES = 64 * 1024 * 1024 };

static const struct output {
    const char *flag;
    size_t offset;
    agui_format format; /* of a report */
    bool is_baseline;
} outputs[] = {
    {"--json-file", offsetof(struct settings, json_file), .format = AGUI_FORMAT_JSON},
    {"--sarif-file", offsetof(struct settings, sarif_file), .format = AGUI_FORMAT_SARIF},
    {"--junit-file", offsetof(struct settings, junit_file), .format = AGUI_FORMAT_JUNIT},
    {"--write-baseline", offsetof(struct settings, new_baseline_file), .is_baseline = true},
};

struct inputs {
    char *const *paths;
    size_t count;
};

static const char *path_of(const struct settings *settings, const struct output *output) {
    return *(const char *const *)((const char *)settings + output->offset);
}

bool gate_has_files(const struct settings *settings) {
    return settings->json_file || settings->sarif_file || settings->junit_file;
}

/* The absolute path without links, even of a file that its folder does not have yet. */
static bool resolve(const char *path, char resolved[PATH_MAX]) {
    if (realpath(path, resolved)) {
        return true;
    }
    const char *name = basename(path);
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    if (!realpath(folder, resolved)) {
        return false;
    }
    size_t size = strlen(resolved);
    return snprintf(resolved + size, PATH_MAX - size, "/%s", name) < (int)(PATH_MAX - size);
}

/* Whether the run is for accepting the findings, and not for holding them to another baseline. */
static bool accepts_findings(const struct settings *settings) {
    const char *old = settings->baseline_file;
    const char *new = settings->new_baseline_file;
    char old_path[PATH_MAX];
    char new_path[PATH_MAX];
    return new && (!old || (resolve(old, old_path) && resolve(new, new_path) &&
                            strcmp(old_path, new_path) == 0));
}

static bool is_in_checked_folder(const struct settings *settings, const char *path) {
    char file[PATH_MAX];
    char folder[PATH_MAX];
    if (!realpath(path, file)) {
        return false;
    }
    for (size_t i = 0; i < settings->operands.count; i++) {
        if (realpath(settings->operands.items[i], folder) &&
            slice_starts_with(slice_of(file), slice_of(folder)) && file[strlen(folder)] == '/') {
            return true;
        }
    }
    return false;
}

static const char *find_clash(const struct settings *settings, const struct output *output,
                              const struct stat *status, struct inputs inputs) {
    bool is_input = is_same_file(status, settings->request_file) ||
                    is_same_file(status, settings->config_file) ||
                    is_catalog_file(status, settings) ||
                    (!output->is_baseline && is_same_file(status, settings->baseline_file));
    for (size_t i = 0; !is_input && i < inputs.count; i++) {
        const char *path = inputs.paths[i];
        is_input = is_same_file(status, strcmp(path, "-") == 0 ? "/dev/stdin" : path);
    }
    if (is_input) {
        return "it is also an input, which would be lost";
    }
    const char *path = path_of(settings, output);
    if (output->is_baseline && !may_overwrite(path, FILE_BASELINE)) {
        return "it is no baseline, and would be lost; name another file, or delete it";
    }
    if (!output->is_baseline && is_in_checked_folder(settings, path) &&
        !may_overwrite(path, FILE_REPORT)) {
        return "it is no report, and would be lost from a folder that is checked";
    }
    for (const struct output *earlier = outputs; earlier < output; earlier++) {
        if (is_same_file(status, path_of(settings, earlier))) {
            return "another report goes there";
        }
    }
    return NULL;
}

/* A missing file is made for the trial, which also shows what other paths lead to it. */
static const char *find_write_fault(const struct settings *settings, const struct output *output,
                                    struct inputs inputs) {
    const char *path = path_of(settings, output);
    if (output->is_baseline && strcmp(path, "-") == 0) {
        return "a baseline needs a file, as standard output has the report";
    }
    int made = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    struct stat status;
    const char *fault = NULL;
    if ((made < 0 && errno != EEXIST) || stat(path, &status) != 0 || access(path, W_OK) != 0 ||
        (output->is_baseline && !can_replace_file(path))) {
        fault = strerror(errno);
    } else if (S_ISDIR(status.st_mode)) {
        fault = strerror(EISDIR);
    } else {
        fault = find_clash(settings, output, &status, inputs);
    }
    if (made >= 0) {
        close(made);
        unlink(path);
    }
    return fault;
}

static int read_baseline(const struct settings *settings, agui_baseline *baseline) {
    const char *path = settings->baseline_file;
    struct buffer text = buffer_with_limit(MAX_BASELINE_BYTES);
    int error = read_file(path, &text);
    int64_t line = 0;
    const char *fault = error ? NULL : agui_baseline_read(baseline, text.data, text.size, &line);
    buffer_fini(&text);
    if (error && !(error == ENOENT && accepts_findings(settings))) {
        return command_fail("--baseline: cannot read %s: %s%s", path, strerror(error),
                            error == ENOENT ? "; --write-baseline makes one" : "");
    }
    return fault ? command_fail("--baseline: %s: line %" PRId64 ": %s", path, line, fault) : 0;
}

int gate_open(const struct settings *settings, char *const inputs[], size_t input_count,
              agui_baseline **baseline) {
    for (const struct output *output = outputs; output < outputs + COUNT_OF(outputs); output++) {
        const char *path = path_of(settings, output);
        const char *fault =
            path ? find_write_fault(settings, output, (struct inputs){inputs, input_count}) : NULL;
        if (fault) {
            return command_fail("%s: cannot write %s: %s", output->flag, path, fault);
        }
    }
    if (!settings->baseline_file && !settings->new_baseline_file) {
        return 0;
    }
    unsigned char key[16];
    arc4random_buf(key, sizeof key);
    *baseline = agui_baseline_new(key);
    if (!*baseline) {
        return command_fail("cannot start: %s", strerror(errno));
    }
    return settings->baseline_file ? read_baseline(settings, *baseline) : 0;
}

/* These return why they failed, or NULL. */

static const char *write_report(const agui_report *report, agui_format format, const char *path) {
    char *text = agui_report_render(report, format, false);
    const char *fault = text && write_in_place(path, text) ? NULL : strerror(errno);
    agui_string_free(text);
    return fault;
}

static const char *keep_old_entries(agui_baseline *baseline, bool is_partial, const char *path,
                                    size_t *kept) {
    if (file_kind_of(path) == FILE_BLANK) {
        return NULL;
    }
    struct buffer old = buffer_with_limit(MAX_BASELINE_BYTES);
    int error = read_file(path, &old);
    *kept = error ? 0 : agui_baseline_keep(baseline, old.data, old.size, is_partial);
    buffer_fini(&old);
    return error ? strerror(error) : NULL;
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

static const char *write_baseline(agui_baseline *baseline, bool is_partial, const char *path,
                                  struct baseline_receipt *receipt) {
    size_t kept = 0;
    const char *fault = keep_old_entries(baseline, is_partial, path, &kept);
    if (fault) {
        return fault;
    }
    char *text = agui_baseline_render(baseline);
    if (!text) {
        return "the findings come to more than 10,000 entries, or memory ran out; turn off the "
               "rule that floods it, or name routes";
    }
    fault = replace_file(path, text) ? NULL : strerror(errno);
    if (!fault) {
        fill_receipt(receipt, path, text, kept, is_partial);
    }
    agui_string_free(text);
    return fault;
}

static agui_severity failing_severity(const struct settings *settings) {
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

bool gate_is_asked_for(const struct settings *settings) {
    return gate_has_files(settings) || settings->new_baseline_file ||
           failing_severity(settings) != AGUI_SEVERITY_OFF;
}

int gate_close(const struct settings *settings, const agui_report *report, agui_baseline *baseline,
               const char *gap, struct baseline_receipt *receipt) {
    receipt->text[0] = '\0';
    int64_t max_warnings =
        settings->max_warnings == SIZE_MAX ? -1 : (int64_t)settings->max_warnings;
    int status = agui_report_passes(report, failing_severity(settings), max_warnings)
                     ? EXIT_SUCCESS
                     : EXIT_FINDINGS;
    for (const struct output *output = outputs; output < outputs + COUNT_OF(outputs); output++) {
        const char *path = path_of(settings, output);
        const char *fault =
            !path                  ? NULL
            : !output->is_baseline ? write_report(report, output->format, path)
            : gap                  ? gap
                  : write_baseline(baseline, agui_report_is_partial(report), path, receipt);
        if (fault) {
            status = command_fail("%s: cannot write %s: %s", output->flag, path, fault);
        }
    }
    return status;
}
