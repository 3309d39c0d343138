#pragma once

#include "config/settings.h"

#include <sys/stat.h>

/* Whether `path`, which may be NULL, leads to the regular file that `status` describes. A device
 * or a pipe is never the same, since several flags may well name one. */
static inline bool is_same_file(const struct stat *status, const char *path) {
    struct stat other;
    return path && S_ISREG(status->st_mode) && stat(path, &other) == 0 &&
           other.st_dev == status->st_dev && other.st_ino == status->st_ino;
}

static inline bool is_among_files(const struct stat *status, const struct text_list *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        if (is_same_file(status, paths->items[i])) {
            return true;
        }
    }
    return false;
}

/* Whether the settings or one of their routes name it as an A2UI catalog. */
static inline bool is_catalog_file(const struct stat *status, const struct settings *settings) {
    bool is_named = is_among_files(status, &settings->catalog_files);
    for (size_t i = 0; !is_named && i < settings->route_count; i++) {
        is_named = is_among_files(status, &settings->routes[i].overrides.catalog_files);
    }
    return is_named;
}
