/* Paths as a host gives them. */
#pragma once

#include <stddef.h>
#include <string.h>

enum { PATH_BYTES = 4096 };

/* How much of `path` comes before the file's own name. */
static inline size_t path_folder_size(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}
