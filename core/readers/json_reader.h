/* Steps through a JSON file that may be too large to hold, a value at a time. It only finds where
 * each value ends; whoever gets the value checks its syntax. */
#pragma once

#include "core/readers/input.h"

/* The search for the end of one value. Start from {0}, on the value's first byte. */
struct json_extent {
    size_t depth;
    int64_t line_ends;
    bool in_string;
    bool is_escaped;
    bool has_ended;
    bool has_broken_string; /* a line ends inside one, so nothing after it can be trusted */
};

/* Returns how many of `bytes` belong to the value. */
size_t json_extent_advance(struct json_extent *extent, struct slice bytes);

struct json_reader {
    struct input *input;
    int64_t line;
    struct buffer value; /* the last one read; only its start, if it is past the limit */
    int64_t value_line;
};

static inline struct json_reader json_reader_of(struct input *input, size_t max_value_bytes) {
    /* The extra byte tells a value that was cut from one that just fits. */
    return (struct json_reader){input, 1, buffer_with_limit(max_value_bytes + 1), 0};
}

/* Skips blanks, and returns the next byte without taking it; EOF at the end. */
int json_reader_peek(struct json_reader *reader);

bool json_reader_value(struct json_reader *reader);

typedef bool json_visitor(struct json_reader *reader, void *user);

/* Reads an array. `visit` finds each item in `value`. */
bool json_reader_items(struct json_reader *reader, json_visitor *visit, void *user);

/* Reads an object, and leaves the value of the member `name` for `visit` to read. */
bool json_reader_member(struct json_reader *reader, const char *name, json_visitor *visit,
                        void *user);

/* Fails unless only blanks are left. */
bool json_reader_end(struct json_reader *reader);
