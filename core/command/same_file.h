#pragma once

#include "core/host/read_file.h"
#include "core/settings/settings.h"

static inline bool has_identity(agui_file_info file) {
    return file.device || file.inode;
}

/* A device or a pipe is never the same, since several flags may well name one. */
static inline bool are_one_file(agui_file_info a, agui_file_info b) {
    return a.kind == AGUI_FILE_REGULAR && has_identity(a) && a.device == b.device &&
           a.inode == b.inode;
}

/* Whether `path`, which may be NULL for none, leads to `file`. */
static inline bool is_same_file(const agui_host *host, agui_file_info file, const char *path) {
    return path && are_one_file(file, describe_file(host, path));
}

static inline bool is_among_files(const agui_host *host, agui_file_info file,
                                  const struct text_list *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        if (is_same_file(host, file, paths->items[i])) {
            return true;
        }
    }
    return false;
}

/* Whether the settings name it as their config file, request or an A2UI catalog. */
static inline bool is_input_of_settings(const struct core_settings *settings, agui_file_info file) {
    const agui_host *host = settings->host;
    return is_same_file(host, file, settings->config_file) ||
           is_same_file(host, file, settings->request_file) ||
           is_among_files(host, file, &settings->catalog_files) ||
           is_among_files(host, file, &settings->other_inputs);
}
