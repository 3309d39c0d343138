/* Writes the members of a flat JSON object straight to a buffer, whose status tells of any failure.
 * It is for what the proxy writes for every exchange, where a jansson tree would cost several times
 * as much. The text is ASCII, so it is as safe on a terminal as in a parser. */
#pragma once

#include "core/base/buffer.h"

/* Each member is written with a comma before it; members_close() makes the first one a brace. */
struct members {
    struct buffer *out; /* borrowed */
    size_t start;
    bool is_indented; /* a line for each, by two spaces */
};

static inline struct members members_open(struct buffer *out, bool is_indented) {
    return (struct members){out, out->size, is_indented};
}

/* Keys need no escaping. A NULL text is left out. */
void members_text(const struct members *object, const char *key, const char *text);
void members_number(const struct members *object, const char *key, int64_t number);
void members_truth(const struct members *object, const char *key, bool truth);

/* Ends the object, which has at least one member, and its line. */
void members_close(const struct members *object);
