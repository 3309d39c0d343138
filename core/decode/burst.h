/* Tokens often arrive many to a read, in SSE frames that differ only in their delta and timestamp.
 * Comparing a frame with the one before then both frames it and reads it. The result is that of the
 * framer and event_read() either way. */
#pragma once

#include "core/decode/event.h"
#include "core/decode/sse.h"

/* It borrows the bytes of its first frame. Zeroed, it matches nothing. */
struct burst {
    size_t value_count;
    struct {
        struct slice lead; /* the bytes before it */
        enum field field;
    } values[2];
    struct slice tail;
    size_t prefix_size; /* of "data:", with or without its space */
};

/* `frame` is one that sse_take_whole_frame() took, and `event` was read from it. */
static inline struct burst burst_after(struct slice frame, const struct payload *payload,
                                       const struct event *event) {
    struct burst burst = {.prefix_size = (size_t)(payload->text.data - frame.data)};
    struct jvalue delta = event_string(event, FIELD_DELTA);
    if (!jvalue_exists(delta) || !event->type || event->scan.invalid_utf8 ||
        event->scan.value.size != payload->text.size) {
        return burst;
    }
    struct jvalue timestamp = event_field_if(event, FIELD_TIMESTAMP, J_NUMBER);
    bool has_timestamp = timestamp.plain;
    bool is_delta_last = has_timestamp && timestamp.start < delta.start;
    const enum field order[] = {is_delta_last ? FIELD_TIMESTAMP : FIELD_DELTA,
                                is_delta_last ? FIELD_DELTA : FIELD_TIMESTAMP};
    const char *at = frame.data;
    burst.value_count = 1 + has_timestamp;
    for (size_t i = 0; i < burst.value_count; i++) {
        struct jvalue value = event->fields[order[i]];
        burst.values[i].lead = slice_between(at, value.start);
        burst.values[i].field = order[i];
        at = value.start + value.size;
    }
    burst.tail = slice_between(at, frame.data + frame.size);
    return burst;
}

/* Returns where the value ends, or NULL if it is not of the kind that its field had. */
static inline const char *burst_scan_value(struct scanner *scanner, const char *at,
                                           enum field field, struct jvalue *value) {
    if (field == FIELD_DELTA) {
        return *at == '"' ? scan_string(scanner, at, value) : NULL;
    }
    const char *end = skip_digits(at, scanner->end);
    *value = (struct jvalue){at, (uint32_t)(end - at), J_NUMBER, true};
    return end != at && *at != '0' ? end : NULL;
}

/* Takes the next frame if it is like the first and has at most `limit` bytes, and makes `event` and
 * `payload` its own. Otherwise only `event` is spoilt. */
static inline bool burst_take(const struct burst *burst, struct sse *sse, size_t limit,
                              struct slice *input, struct event *event, struct payload *payload) {
    struct scanner scanner = scanner_of(slice_up_to(*input, limit), 1);
    const char *at = input->data;
    for (size_t i = 0; i < burst->value_count; i++) {
        struct slice lead = burst->values[i].lead;
        enum field field = burst->values[i].field;
        if ((size_t)(scanner.end - at) <= lead.size || !same_long_bytes(at, lead.data, lead.size)) {
            return false;
        }
        at = burst_scan_value(&scanner, at + lead.size, field, &event->fields[field]);
        if (!at) {
            return false;
        }
    }
    if (!burst->value_count || scanner.result.invalid_utf8 ||
        !slice_starts_with(slice_between(at, scanner.end), burst->tail)) {
        return false;
    }
    at += burst->tail.size;
    payload->text = slice_between(input->data + burst->prefix_size, at - strlen("\n\n"));
    payload->line = sse->lines_ended + 1;
    event->scan.value.start = payload->text.data;
    event->scan.value.size = (uint32_t)payload->text.size;
    sse->lines_ended += 2;
    *input = slice_after(*input, (size_t)(at - input->data));
    return true;
}
