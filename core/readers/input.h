/* A file or a pipe, read through a window that holds only what has not been taken yet. */
#pragma once

#include "core/readers/inspection.h"

struct input {
    struct inspection *inspection; /* hears of waits, progress and failures */
    int file;                      /* the host's number for it, or -1 */
    struct buffer window;
    size_t taken; /* of the window */
    bool has_ended;
};

/* "-" is standard input. Call input_close() whatever the result. */
bool input_open(struct input *input, struct inspection *inspection, const char *path);
void input_close(struct input *input);

/* Valid until the next read. */
static inline struct slice input_peek(const struct input *input) {
    return slice_after(buffer_slice(&input->window), input->taken);
}

static inline void input_take(struct input *input, size_t size) {
    input->taken += size;
}

/* Adds what one read gives. False at the end, and after a failure. */
bool input_read(struct input *input);

/* Reads until the window holds `size` bytes or the input ends, and returns the window. */
struct slice input_peek_at_least(struct input *input, size_t size);

/* The line that begins `offset` bytes into the window, with its LF. It has none at the end of the
 * input, or if the window has grown to `max_bytes` without one. */
struct slice input_peek_line(struct input *input, size_t offset, size_t max_bytes);

/* Gives the validator up to `size` bytes, as they come. */
void input_feed(struct input *input, uint64_t size);
