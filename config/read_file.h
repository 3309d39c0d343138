/* Reads a small text file whole. */
#pragma once

#include "core/base/buffer.h"

#include <stdio.h>

/* Fills the empty `bytes` with the file, less any byte order mark. Returns 0 or an errno: EFBIG
 * past the buffer's limit. */
int read_file(const char *path, struct buffer *bytes);
/* The same for the rest of a file that stays open. */
int read_open_file(FILE *file, struct buffer *bytes);
