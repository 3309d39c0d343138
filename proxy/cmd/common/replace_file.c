#include "proxy/cmd/common/replace_file.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct draft {
    FILE *file;
    char path[PATH_MAX + 32]; /* hidden, in the target's folder */
    char target[PATH_MAX];
};

static bool open_draft(struct draft *draft, const char *path) {
    if (!realpath(path, draft->target)) {
        snprintf(draft->target, sizeof draft->target, "%s", path);
    }
    const char *slash = strrchr(draft->target, '/');
    snprintf(draft->path, sizeof draft->path, "%.*s.agui-proxy-%08" PRIx32,
             slash ? (int)(slash + 1 - draft->target) : 0, draft->target, arc4random());
    draft->file = fopen(draft->path, "wxe");
    return draft->file;
}

bool can_replace_file(const char *path) {
    struct stat old;
    struct draft draft;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode)) {
        return true;
    }
    if (!open_draft(&draft, path)) {
        return false;
    }
    fclose(draft.file);
    return unlink(draft.path) == 0;
}

bool write_in_place(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    bool is_written = file && fputs(text, file) >= 0;
    return file && fclose(file) == 0 && is_written;
}

bool replace_file(const char *path, const char *text) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        return write_in_place(path, text);
    }
    struct draft draft;
    if (!open_draft(&draft, path)) {
        return false;
    }
    if (exists) {
        fchmod(fileno(draft.file), old.st_mode & ACCESSPERMS);
    }
    bool is_written =
        fputs(text, draft.file) >= 0 && fflush(draft.file) == 0 && fsync(fileno(draft.file)) == 0;
    if (fclose(draft.file) == 0 && is_written && rename(draft.path, draft.target) == 0) {
        return true;
    }
    int error = errno;
    unlink(draft.path);
    errno = error;
    return false;
}
