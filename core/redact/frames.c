#include "core/redact/frames.h"

#include "core/base/utf8.h"
#include "core/decode/event.h"
#include "core/redact/events.h"
#include "core/redact/protobuf.h"
#include "core/redact/words.h"

enum { MOST_COUNTER_DIGITS = 5 };

/* Takes a line and its ending, which is CR, LF or both. */
static struct slice take_sse_line(struct slice *rest) {
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\n' && rest->data[size] != '\r') {
        size++;
    }
    struct slice line = {rest->data, size};
    *rest = slice_after(*rest, size);
    *rest = slice_after(*rest, slice_starts_with(*rest, SLICE("\r\n")) ? 2 : rest->size > 0);
    return line;
}

/* Absent for a line of another field. */
static struct slice data_of(struct slice line) {
    if (!slice_starts_with(line, SLICE(SSE_DATA_FIELD))) {
        return NO_SLICE;
    }
    struct slice data = slice_after(line, SSE_DATA_FIELD_SIZE);
    return slice_after(data, slice_starts_with(data, SLICE(" ")));
}

static bool opens_container(struct slice text) {
    return text.size && (text.data[0] == '{' || text.data[0] == '[');
}

/* Whether the value of an SSE field is a type, a counter or a delay. */
static bool is_wordless(struct slice field, struct slice value) {
    static const char *const types[] = {"message", "error", "ping"};
    if (slice_is(field, "event")) {
        return event_type_named(value) ||
               slice_find(value, types, COUNT_OF(types)) < COUNT_OF(types);
    }
    const char *end = value.data + value.size;
    return field.size && value.size <= MOST_COUNTER_DIGITS && skip_digits(value.data, end) == end;
}

static void redact_other_line(struct pieces *pieces, struct slice line) {
    static const char *const fields[] = {"", "data", "event", "id", "retry"};
    line = slice_trim(line);
    struct slice value = line;
    struct slice field = slice_split(&value, ':');
    if (opens_container(line)) {
        payload_redact(pieces, line);
    } else if (slice_find(field, fields, COUNT_OF(fields)) == COUNT_OF(fields)) {
        words_blot(pieces->redactor, line);
    } else if (value.size && !is_wordless(field, slice_trim(value))) {
        words_blot(pieces->redactor, slice_trim(value));
    }
}

/* A frame's data lines are one payload, so they are joined on a sheet of their own. */
static void redact_data_lines(struct pieces *pieces, struct slice frame) {
    struct redactor *r = pieces->redactor;
    struct buffer from = buffer_with_limit(SIZE_MAX);
    struct buffer to = from;
    for (struct slice rest = frame; rest.size;) {
        struct slice data = data_of(take_sse_line(&rest));
        if (data.data) {
            buffer_append(&from, data);
            buffer_append(&from, SLICE("\n"));
        }
    }
    if (from.size && from.status == BUFFER_OK && buffer_append(&to, buffer_slice(&from))) {
        struct sheet body = r->sheet;
        r->sheet = (struct sheet){from.data, to.data};
        payload_redact(pieces, (struct slice){from.data, from.size - 1});
        r->sheet = body;
        const char *written = to.data;
        for (struct slice rest = frame; rest.size;) {
            struct slice data = data_of(take_sse_line(&rest));
            if (data.data) {
                memcpy(copy_of(r, data.data), written, data.size);
                written += data.size + 1;
            }
        }
    }
    redactor_release(r, &from);
    redactor_release(r, &to);
}

static void redact_sse(struct pieces *pieces, struct slice rest) {
    const char *frame_start = rest.data;
    while (rest.size) {
        struct slice line = take_sse_line(&rest);
        if (line.size && !slice_starts_with(line, SLICE(SSE_DATA_FIELD))) {
            redact_other_line(pieces, line);
        }
        if (!line.size || !rest.size) {
            redact_data_lines(pieces, slice_between(frame_start, rest.data));
            frame_start = rest.data;
        }
    }
}

void frames_redact(struct pieces *pieces, enum framing framing, struct slice body) {
    if (framing == FRAMING_PROTOBUF) {
        protobuf_redact(pieces, body);
        return;
    }
    body = utf8_without_bom(body);
    bool is_json = opens_container(slice_trim(body));
    if (is_json && scan_json(body, SCAN_MAX_DEPTH).status == SCAN_OK) {
        payload_redact(pieces, body);
    } else if (framing == FRAMING_LINES || (framing == FRAMING_SNIFF && is_json)) {
        while (body.size) {
            payload_redact(pieces, slice_split(&body, '\n'));
        }
    } else {
        redact_sse(pieces, body);
    }
}
