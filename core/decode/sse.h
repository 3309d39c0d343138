/* Server-sent events, cut anywhere. Only data is kept: other lines cost no memory. */
#pragma once

#include "core/base/vector.h"
#include "core/decode/frame.h"

#define SSE_DATA_FIELD "data:"
enum { SSE_DATA_FIELD_SIZE = sizeof SSE_DATA_FIELD - 1 };

enum sse_state {
    SSE_FIELD_NAME, /* `matched` bytes of "data:" into a line */
    SSE_BLANKS,     /* in white space that leads a line */
    SSE_BEFORE_DATA,
    SSE_DATA,
    SSE_OTHER_FIELD,
    SSE_HARMLESS, /* in a comment, or a line already reported */
};

/* Zeroed, it is at the start of a stream. */
struct sse {
    enum sse_state state;
    uint8_t matched;
    char previous_ending; /* '\r' or '\n' if that was the last byte, else 0 */
    bool has_data;        /* the frame being read has a data line */
    bool unseparated;     /* no two LF bytes in a row since the last data line */
    bool saw_cr;
    int64_t lines_ended;
    int64_t frame_line;
};

/* Consumes `input` up to the next signal. */
enum frame_signal sse_next(struct sse *sse, struct frame *frame, struct slice *input,
                           struct payload *payload);

/* Whether the stream stands inside a line that may have mattered. */
bool sse_is_inside_line(const struct sse *sse);

/* Most frames are one data line that arrives whole. This takes such a frame, to be read where it
 * lies, or returns false and changes nothing. */
static inline bool sse_take_whole_frame(struct sse *sse, size_t limit, struct slice *input,
                                        struct payload *payload) {
    if (sse->state != SSE_FIELD_NAME || sse->matched || sse->unseparated || sse->has_data ||
        input->size <= SSE_DATA_FIELD_SIZE ||
        memcmp(input->data, SSE_DATA_FIELD, SSE_DATA_FIELD_SIZE) != 0) {
        return false;
    }
    const char *end = input->data + input->size;
    const char *start = input->data + SSE_DATA_FIELD_SIZE;
    start += *start == ' ';
    const char *line_end = find_control(start, end);
    if (end - line_end < 2 || memcmp(line_end, "\n\n", 2) != 0 ||
        (size_t)(line_end - start) > limit) {
        return false;
    }
    *payload = (struct payload){.text = slice_between(start, line_end),
                                .is_whole_frame = true,
                                .line = sse->lines_ended + 1};
    *input = slice_between(line_end + 2, end);
    sse->lines_ended += 2;
    sse->previous_ending = '\n';
    return true;
}
