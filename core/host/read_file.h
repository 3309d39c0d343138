/* Reads a text file whole. A NULL path is standard input. */
#pragma once

#include "core/base/buffer.h"
#include "core/host/messages.h"

#define FILE_TOO_LARGE "File too large"

/* Fills the empty `bytes` with the file, less any byte order mark. Past the buffer's limit it fails
 * with BUFFER_FULL, and `bytes` has the start of the file. */
bool read_file(const agui_host *host, const char *path, struct buffer *bytes, struct cause *cause);

/* What stands at `path`. If the host cannot tell, the kind is AGUI_FILE_OTHER: using the path then
 * fails with the cause. */
agui_file_info describe_file(const agui_host *host, const char *path);

/* The path that the host takes for an operand. */
static inline const char *operand_path(const char *operand) {
    return strcmp(operand, "-") == 0 ? NULL : operand;
}
