/* Reads a small text file whole. */
#pragma once

#include "core/base/buffer.h"

/* Fills the empty `bytes` with the file, less any byte order mark. Returns 0 or an errno: EFBIG
 * past the buffer's limit. */
int read_file(const char *path, struct buffer *bytes);
