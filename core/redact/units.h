/* Text as JavaScript holds it, in UTF-16 units, and the way back into the bytes that spelt it. */
#pragma once

#include "core/base/buffer.h"

/* Borrowed from a buffer. */
struct units {
    uint16_t *data;
    size_t count;
};

static inline struct units units_in(const struct buffer *buffer) {
    static const uint16_t none;
    return (struct units){buffer->data ? (uint16_t *)(void *)buffer->data : (uint16_t *)&none,
                          buffer->size / sizeof(uint16_t)};
}

enum spelling {
    SPELT_PLAINLY,
    SPELT_AS_JSON, /* what stands between the quotes of a string, with no unfinished escape */
};

/* Appends the units of `source`, with U+FFFD for bytes that are not UTF-8. */
bool units_read(struct buffer *units, struct slice source, enum spelling spelling);

/* Spells `units` into `to` just as `source` is spelt, in as many bytes. Each must be of the
 * alphabet of the one that it replaces. Where `source` is not UTF-8, neither is the result. */
void units_write(const uint16_t *units, struct slice source, enum spelling spelling, char *to);

/* Appends UTF-8 that units_read() makes as many units of. A lone surrogate becomes U+FFFD. */
bool units_append_utf8(struct buffer *bytes, struct units units);
