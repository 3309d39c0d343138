/* Cuts a decoded body into payloads, however its bytes fall into reads. */
#pragma once

#include "core/decode/sse.h"

enum framing {
    FRAMING_SNIFF, /* lines if the text starts with { or [, else SSE */
    FRAMING_SSE,
    FRAMING_LINES,
    FRAMING_PROTOBUF,
};

struct framer {
    struct frame frame;
    struct sse sse; /* its line count serves FRAMING_LINES too */
    enum framing framing;
    uint8_t bom_matched;
    bool has_utf16_bom;
    bool past_start;
    uint8_t length_bytes; /* protobuf: how much of the length prefix was read */
    uint32_t length;      /* protobuf: the prefix, then what is left of the frame */
    bool passing_over;    /* protobuf: in a frame that was announced as too large */
};

static inline struct framer framer_of(enum framing framing, size_t max_payload_bytes) {
    return (struct framer){.framing = framing,
                           .frame.buffer = buffer_with_limit(max_payload_bytes)};
}

enum frame_signal framer_next_in_steps(struct framer *framer, struct slice *input,
                                       struct payload *payload);

/* Consumes `input` up to the next signal. FRAME_NEED_MORE means that all of it is consumed. */
static inline enum frame_signal framer_next(struct framer *framer, struct slice *input,
                                            struct payload *payload) {
    bool took_frame =
        framer->framing == FRAMING_SSE && framer->past_start &&
        sse_take_whole_frame(&framer->sse, framer->frame.buffer.limit, input, payload);
    return took_frame ? FRAME_PAYLOAD : framer_next_in_steps(framer, input, payload);
}

enum frame_tail {
    TAIL_NONE,
    TAIL_LAST_LINE,  /* a payload: lines need no final LF */
    TAIL_OPEN_DATA,  /* a payload, or part of one: SSE data with no blank line after it */
    TAIL_CUT,        /* inside an SSE line with no data, or inside a protobuf frame */
    TAIL_OPEN_EVENT, /* open data that the caller has found to be a whole event */
};

/* What is left when the body ends. */
enum frame_tail framer_finish(struct framer *framer, struct payload *payload);

void framer_fini(struct framer *framer);
