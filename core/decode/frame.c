#include "core/decode/frame.h"

#include "core/base/utf8.h"

void frame_append(struct frame *frame, struct slice bytes) {
    struct buffer *buffer = &frame->buffer;
    if (buffer->status == BUFFER_OK) {
        /* Fill it to the limit, so that what is kept does not depend on how reads were cut. */
        struct slice kept = slice_up_to(bytes, buffer->limit - buffer->size);
        if (buffer_append(buffer, kept)) {
            bytes = slice_after(bytes, kept.size);
        }
        if (buffer_append(buffer, bytes)) {
            return;
        }
        frame->dropped_units = utf8_count_utf16_units(buffer_slice(buffer));
    }
    frame->dropped_units += utf8_count_utf16_units(bytes);
}

struct payload frame_lend(struct frame *frame, int64_t line) {
    frame->lent = true;
    return (struct payload){.text = buffer_slice(&frame->buffer),
                            .status = frame->buffer.status,
                            .dropped_units = frame->dropped_units,
                            .line = line};
}
