/* The folder of captures. A file gets its name only when it is whole and on the disk, and never
 * replaces another. Until then it has no name, or where that cannot be, a hidden one: it is a
 * draft. All of this may block. */
#pragma once

#include "core/base/slice.h"
#include "proxy/sinks/captures/file_names.h"

/* Makes the folder if it is missing, and clears up after a crash. Returns why it cannot be used, or
 * NULL. */
const char *folder_prepare(const char *path);

/* Adds a capture and gives its name, after deleting the oldest to leave `max_files` in all.
 * Returns 0 or an errno. */
int folder_add(const char *path, struct slice content, size_t max_files,
               char name[CAPTURE_NAME_BYTES]);
