/* The folder of captures. A file gets its name only when it is whole and on the disk, so neither a
 * reader nor a crash ever meets anything else there. All of this may block. */
#pragma once

#include "core/base/slice.h"

enum { CAPTURE_NAME_BYTES = 64 };

/* Makes the folder if it is missing. Returns why it cannot be used, or NULL. */
const char *folder_prepare(const char *path);

/* Adds a capture and gives its name, after deleting the oldest to leave `max_files` in all.
 * Returns 0 or an errno. */
int folder_add(const char *path, struct slice content, size_t max_files,
               char name[CAPTURE_NAME_BYTES]);
