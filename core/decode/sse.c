#include "core/decode/sse.h"

static const char data_field[] = SSE_DATA_FIELD;

bool sse_is_inside_line(const struct sse *sse) {
    return sse->state == SSE_FIELD_NAME ? sse->matched > 0
                                        : sse->state != SSE_BLANKS && sse->state != SSE_HARMLESS;
}

/* Returns whether the line was blank, which ends a frame. */
static bool end_line(struct sse *sse, char ending) {
    char previous = sse->previous_ending;
    sse->previous_ending = ending;
    sse->saw_cr |= ending == '\r';
    if (ending == '\n' && previous == '\r') {
        return false;
    }
    if (ending == '\n' && previous == '\n') {
        sse->unseparated = false;
    }
    bool blank = sse->state == SSE_FIELD_NAME && sse->matched == 0;
    sse->state = SSE_FIELD_NAME;
    sse->matched = 0;
    sse->lines_ended++;
    return blank;
}

static enum frame_signal begin_data_line(struct sse *sse, struct frame *frame) {
    bool joins_last_frame = sse->unseparated && !sse->has_data;
    if (sse->has_data) {
        frame_append(frame, SLICE("\n"));
    } else {
        sse->frame_line = sse->lines_ended + 1;
    }
    sse->state = SSE_BEFORE_DATA;
    sse->has_data = true;
    sse->unseparated = true;
    return joins_last_frame ? FRAME_NOT_SEPARATED : FRAME_NEED_MORE;
}

static enum frame_signal take_leading_byte(struct sse *sse, struct frame *frame, char byte) {
    if (sse->state == SSE_FIELD_NAME && byte == data_field[sse->matched]) {
        return ++sse->matched == SSE_DATA_FIELD_SIZE ? begin_data_line(sse, frame)
                                                     : FRAME_NEED_MORE;
    }
    bool is_bare_json = !sse->matched && (byte == '{' || byte == '[');
    if (is_bare_json || (!sse->matched && byte == ':')) {
        sse->state = SSE_HARMLESS;
    } else {
        sse->state = !sse->matched && is_blank(byte) ? SSE_BLANKS : SSE_OTHER_FIELD;
    }
    return is_bare_json ? FRAME_BARE_JSON_LINE : FRAME_NEED_MORE;
}

/* Looks a window ahead at a time, so that a stream with only one kind of ending stays linear. */
static struct slice take_line_part(struct slice *input) {
    enum { WINDOW_BYTES = 512 };
    struct slice part = slice_up_to(*input, WINDOW_BYTES);
    for (const char *ending = "\n\r"; *ending; ending++) {
        const char *at = memchr(part.data, *ending, part.size);
        part = at ? slice_between(part.data, at) : part;
    }
    *input = slice_after(*input, part.size);
    return part;
}

static enum frame_signal step(struct sse *sse, struct frame *frame, struct slice *input,
                              struct payload *payload) {
    char byte = input->data[0];
    if (byte == '\n' || byte == '\r') {
        *input = slice_after(*input, 1);
        if (!end_line(sse, byte) || !sse->has_data) {
            return FRAME_NEED_MORE;
        }
        sse->has_data = false;
        *payload = frame_lend(frame, sse->frame_line);
        return FRAME_PAYLOAD;
    }
    sse->previous_ending = 0;
    switch (sse->state) {
    case SSE_FIELD_NAME:
    case SSE_BLANKS:
        *input = slice_after(*input, 1);
        return take_leading_byte(sse, frame, byte);
    case SSE_BEFORE_DATA:
        *input = slice_after(*input, byte == ' ');
        sse->state = SSE_DATA;
        break;
    case SSE_DATA:
        frame_append(frame, take_line_part(input));
        break;
    default:
        take_line_part(input);
    }
    return FRAME_NEED_MORE;
}

enum frame_signal sse_next(struct sse *sse, struct frame *frame, struct slice *input,
                           struct payload *payload) {
    enum frame_signal signal = FRAME_NEED_MORE;
    while (input->size && signal == FRAME_NEED_MORE) {
        signal = step(sse, frame, input, payload);
    }
    return signal;
}
