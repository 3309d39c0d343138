/* Writing the chunked coding (RFC 9112, section 7.1). */
#pragma once

#include "core/base/slice.h"

#define LAST_CHUNK SLICE("0\r\n\r\n")

enum { CHUNK_LINE_BYTES = 2 * sizeof(size_t) + 2, CHUNK_END_BYTES = 2 };

/* Writes the line for a chunk of `size` bytes, above 0, so that it ends at `end`. By hand, because
 * snprintf() here shows in the cost of an event. */
static inline struct slice chunk_line_before(char *end, size_t size) {
    char *start = end;
    *--start = '\n';
    *--start = '\r';
    for (; size; size /= 16) {
        *--start = "0123456789abcdef"[size % 16];
    }
    return slice_between(start, end);
}

/* Makes a chunk of a payload where it lies. It overwrites up to CHUNK_LINE_BYTES before the
 * payload, and CHUNK_END_BYTES after it. */
static inline struct slice chunk_around(struct slice payload) {
    char *start = (char *)payload.data;
    char *end = start + payload.size;
    end[0] = '\r';
    end[1] = '\n';
    return slice_between(chunk_line_before(start, payload.size).data, end + CHUNK_END_BYTES);
}
