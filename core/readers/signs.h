/* What the first bytes of a file, a body or a line show it to be. */
#pragma once

#include "core/base/slice.h"

#define GZIP_MAGIC "\x1F\x8B"

enum { MAGIC_BYTES = 5 };

/* Says why a file that begins so is not UTF-8 text, or returns NULL. */
const char *find_text_fault(struct slice start);

/* Whether a line is an SSE field or comment. */
bool is_sse_line(struct slice line);

/* Whether a line begins a response's head. */
static inline bool is_status_line(struct slice line) {
    return slice_starts_with(line, SLICE("HTTP/"));
}
