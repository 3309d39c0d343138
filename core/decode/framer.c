#include "core/decode/framer.h"

#include "core/base/utf8.h"

enum { LENGTH_PREFIX_BYTES = 4 };

static bool is_blank_payload(const struct payload *payload) {
    return payload->status == BUFFER_OK && slice_trim(payload->text).size == 0;
}

static enum frame_signal next_line(struct framer *framer, struct slice *input,
                                   struct payload *payload) {
    struct frame *frame = &framer->frame;
    while (input->size) {
        struct slice line = slice_split(input, '\n');
        if (!input->data) {
            frame_append(frame, line);
            break;
        }
        int64_t number = ++framer->sse.lines_ended;
        if (frame_is_empty(frame) && line.size <= frame->buffer.limit) {
            *payload = (struct payload){.text = line, .line = number};
        } else {
            frame_append(frame, line);
            *payload = frame_lend(frame, number);
        }
        if (!is_blank_payload(payload)) {
            return FRAME_PAYLOAD;
        }
        frame_reclaim(frame);
    }
    return FRAME_NEED_MORE;
}

static enum frame_signal next_protobuf_frame(struct framer *framer, struct slice *input,
                                             struct payload *payload) {
    while (input->size) {
        if (framer->length_bytes < LENGTH_PREFIX_BYTES) {
            framer->length = framer->length << 8 | (unsigned char)input->data[0];
            *input = slice_after(*input, 1);
            if (++framer->length_bytes < LENGTH_PREFIX_BYTES) {
                continue;
            }
            framer->passing_over = framer->length > framer->frame.buffer.limit;
            if (framer->passing_over) {
                *payload = (struct payload){
                    .text = SLICE(""), .status = BUFFER_FULL, .dropped_units = framer->length};
                return FRAME_PAYLOAD;
            }
        }
        struct slice part = slice_up_to(*input, framer->length);
        *input = slice_after(*input, part.size);
        framer->length -= (uint32_t)part.size;
        framer->length_bytes = framer->length ? LENGTH_PREFIX_BYTES : 0;
        if (framer->passing_over) {
            continue;
        }
        frame_append(&framer->frame, part);
        if (framer->length == 0) {
            *payload = frame_lend(&framer->frame, 0);
            return FRAME_PAYLOAD;
        }
    }
    return FRAME_NEED_MORE;
}

static enum frame_signal next_in_text(struct framer *framer, struct slice *input,
                                      struct payload *payload) {
    /* Leading blanks go to the SSE reader, which counts their lines and can signal nothing. */
    while (framer->framing == FRAMING_SNIFF && input->size) {
        char first = input->data[0];
        if (is_blank(first)) {
            sse_next(&framer->sse, &framer->frame, &(struct slice){input->data, 1}, payload);
            *input = slice_after(*input, 1);
        } else {
            framer->framing = first == '{' || first == '[' ? FRAMING_LINES : FRAMING_SSE;
        }
    }
    return framer->framing == FRAMING_LINES
               ? next_line(framer, input, payload)
               : sse_next(&framer->sse, &framer->frame, input, payload);
}

static void drop_bom(struct framer *framer, struct slice *input, struct payload *payload) {
    static const char bom[] = UTF8_BOM;
    while (input->size && !framer->past_start) {
        if (input->data[0] == bom[framer->bom_matched]) {
            *input = slice_after(*input, 1);
            framer->past_start = ++framer->bom_matched == sizeof bom - 1;
        } else {
            framer->has_utf16_bom = (unsigned char)input->data[0] >= 0xFE;
            /* What only began like a BOM is text, and too little of it to signal anything. */
            next_in_text(framer, &(struct slice){bom, framer->bom_matched}, payload);
            framer->past_start = true;
        }
    }
}

enum frame_signal framer_next_in_steps(struct framer *framer, struct slice *input,
                                       struct payload *payload) {
    frame_reclaim(&framer->frame);
    if (framer->framing == FRAMING_PROTOBUF) {
        return next_protobuf_frame(framer, input, payload);
    }
    if (!framer->past_start) {
        drop_bom(framer, input, payload);
    }
    return next_in_text(framer, input, payload);
}

enum frame_tail framer_finish(struct framer *framer, struct payload *payload) {
    frame_reclaim(&framer->frame);
    if (framer->framing == FRAMING_PROTOBUF) {
        return framer->length_bytes ? TAIL_CUT : TAIL_NONE;
    }
    if (framer->framing == FRAMING_LINES) {
        *payload = frame_lend(&framer->frame, framer->sse.lines_ended + 1);
        return is_blank_payload(payload) ? TAIL_NONE : TAIL_LAST_LINE;
    }
    if (framer->sse.has_data) {
        *payload = frame_lend(&framer->frame, framer->sse.frame_line);
        return TAIL_OPEN_DATA;
    }
    return sse_is_inside_line(&framer->sse) ? TAIL_CUT : TAIL_NONE;
}

void framer_fini(struct framer *framer) {
    buffer_fini(&framer->frame.buffer);
}
