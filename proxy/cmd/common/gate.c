#include "proxy/cmd/common/gate.h"

#include "core/base/slice.h"
#include "proxy/cmd/common/command.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct report_file {
    const char *flag;
    size_t offset;
    agui_format format;
} files[] = {
    {"--json-file", offsetof(struct settings, json_file), AGUI_FORMAT_JSON},
    {"--sarif-file", offsetof(struct settings, sarif_file), AGUI_FORMAT_SARIF},
    {"--junit-file", offsetof(struct settings, junit_file), AGUI_FORMAT_JUNIT},
};

static const char *path_of(const struct settings *settings, const struct report_file *file) {
    return *(const char *const *)((const char *)settings + file->offset);
}

bool gate_has_files(const struct settings *settings) {
    return settings->json_file || settings->sarif_file || settings->junit_file;
}

static bool is_same_file(const struct stat *status, const char *path) {
    struct stat other;
    return path && S_ISREG(status->st_mode) && stat(path, &other) == 0 &&
           other.st_dev == status->st_dev && other.st_ino == status->st_ino;
}

static const char *find_clash(const struct settings *settings, const struct report_file *file,
                              const struct stat *status, const char *input_path) {
    if (is_same_file(status, input_path) || is_same_file(status, settings->request_file) ||
        is_same_file(status, settings->config_file)) {
        return "it is also an input, which would be lost";
    }
    for (const struct report_file *earlier = files; earlier < file; earlier++) {
        if (is_same_file(status, path_of(settings, earlier))) {
            return "another report goes there";
        }
    }
    return NULL;
}

/* A missing file is made for the trial, which also shows what other paths lead to it. */
static const char *find_write_fault(const struct settings *settings, const struct report_file *file,
                                    const char *input_path) {
    const char *path = path_of(settings, file);
    int made = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    struct stat status;
    const char *fault = NULL;
    if ((made < 0 && errno != EEXIST) || stat(path, &status) != 0 || access(path, W_OK) != 0) {
        fault = strerror(errno);
    } else if (S_ISDIR(status.st_mode)) {
        fault = strerror(EISDIR);
    } else {
        fault = find_clash(settings, file, &status, input_path);
    }
    if (made >= 0) {
        close(made);
        unlink(path);
    }
    return fault;
}

int gate_probe_files(const struct settings *settings, const char *input_path) {
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = path_of(settings, &files[i]);
        const char *fault = path ? find_write_fault(settings, &files[i], input_path) : NULL;
        if (fault) {
            return command_fail("%s: cannot write %s: %s", files[i].flag, path, fault);
        }
    }
    return 0;
}

static bool write_file(const agui_report *report, agui_format format, const char *path) {
    char *text = agui_report_render(report, format, false);
    FILE *file = text ? fopen(path, "we") : NULL;
    bool is_written = file && fputs(text, file) >= 0;
    agui_string_free(text);
    return file && fclose(file) == 0 && is_written;
}

static agui_severity failing_severity(const struct settings *settings) {
    if (!settings->fail_on) {
        bool is_gate = settings->command == COMMAND_CHECK || settings->max_warnings != SIZE_MAX;
        return is_gate ? AGUI_SEVERITY_ERROR : AGUI_SEVERITY_OFF;
    }
    return strcmp(settings->fail_on, "error") == 0     ? AGUI_SEVERITY_ERROR
           : strcmp(settings->fail_on, "warning") == 0 ? AGUI_SEVERITY_WARNING
                                                       : AGUI_SEVERITY_OFF;
}

bool gate_is_asked_for(const struct settings *settings) {
    return gate_has_files(settings) || failing_severity(settings) != AGUI_SEVERITY_OFF;
}

int gate_close(const struct settings *settings, const agui_report *report) {
    int64_t max_warnings =
        settings->max_warnings == SIZE_MAX ? -1 : (int64_t)settings->max_warnings;
    int status = agui_report_passes(report, failing_severity(settings), max_warnings)
                     ? EXIT_SUCCESS
                     : EXIT_FINDINGS;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = path_of(settings, &files[i]);
        if (path && !write_file(report, files[i].format, path)) {
            status = command_fail("%s: cannot write %s: %s", files[i].flag, path, strerror(errno));
        }
    }
    return status;
}
