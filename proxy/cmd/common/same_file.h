#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* Whether `path`, which may be NULL, leads to the regular file that `status` describes. A device
 * or a pipe is never the same, since several flags may well name one. */
static inline bool is_same_file(const struct stat *status, const char *path) {
    struct stat other;
    return path && S_ISREG(status->st_mode) && stat(path, &other) == 0 &&
           other.st_dev == status->st_dev && other.st_ino == status->st_ino;
}
