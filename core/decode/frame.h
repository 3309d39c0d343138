/* What the three framings have in common: a payload, and the place where one is put together. */
#pragma once

#include "core/base/buffer.h"

enum frame_signal {
    FRAME_NEED_MORE,
    FRAME_PAYLOAD,
    FRAME_BARE_JSON_LINE, /* SSE: a line that looks like a payload has no "data:" */
    FRAME_NOT_SEPARATED,  /* SSE: a frame begins, with no two LF bytes since the last one */
};

/* `text` is valid until the next call to the framer, and no longer than the input that was given.
 */
struct payload {
    struct slice text; /* only its start, unless `status` is BUFFER_OK */
    enum buffer_status status;
    bool is_whole_frame;  /* sse_take_whole_frame() took it */
    size_t dropped_units; /* if it was too large: its size in UTF-16 units, or protobuf bytes */
    int64_t line;
};

struct frame {
    struct buffer buffer;
    size_t dropped_units;
    bool lent; /* `buffer` holds a payload that was handed out */
};

/* Past the buffer's limit this only counts. */
void frame_append(struct frame *frame, struct slice bytes);

struct payload frame_lend(struct frame *frame, int64_t line);

/* Forgets a payload that was handed out. */
static inline void frame_reclaim(struct frame *frame) {
    if (frame->lent) {
        buffer_clear(&frame->buffer);
        frame->dropped_units = 0;
        frame->lent = false;
    }
}

static inline bool frame_is_empty(const struct frame *frame) {
    return frame->buffer.size == 0 && frame->buffer.status == BUFFER_OK;
}
