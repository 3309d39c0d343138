/* Tells the files that this program writes from a user's own, by how they begin. */
#pragma once

#include <agui/validate.h>

enum file_kind {
    FILE_FOREIGN, /* or unreadable */
    FILE_BLANK,   /* nothing is lost by writing to it: it is empty, missing or no regular file */
    FILE_REPORT,
    FILE_BASELINE, /* even after sorting, or a merge with conflicts */
};

enum file_kind file_kind_of(const agui_host *host, const char *path);

static inline bool may_overwrite(const agui_host *host, const char *path, enum file_kind with) {
    enum file_kind kind = file_kind_of(host, path);
    return kind == FILE_BLANK || kind == with;
}
