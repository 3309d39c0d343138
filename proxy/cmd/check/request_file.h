/* The RunAgentInput of --request. */
#pragma once

#include "core/base/buffer.h"

/* Leaves the file's JSON object in `request`, without a byte order mark; nothing if `path` is NULL.
 * Returns an exit status, and has said why if it is not 0. */
int request_file_read(const char *path, struct buffer *request);
