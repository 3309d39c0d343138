#include "core/readers/forms.h"

#include "core/base/utf8.h"
#include "core/json/scan.h"
#include "core/readers/json_reader.h"
#include "core/readers/readers.h"
#include "core/readers/signs.h"
#include "core/transcript/capture.h"

#include <inttypes.h>

/* The most that is read ahead to tell the form. */
enum { LOOKAHEAD_BYTES = 1024 * 1024 };

typedef bool form_reader(struct input *input);

/* JSONL or SSE, which the validator tells apart and frames by itself. */
static bool read_stream(struct input *input) {
    if (!inspection_begin_recording(input->inspection,
                                    (struct presentation){.may_be_edited = true})) {
        return false;
    }
    input_feed(input, UINT64_MAX);
    return inspection_end_target(input->inspection, AGUI_ENDING_COMPLETE, 0);
}

/* The offset of the first byte from `offset` on that is not blank; the window's size if none. */
static size_t peek_past_blanks(struct input *input, size_t offset) {
    for (size_t limit = offset + LOOKAHEAD_BYTES; offset < limit; offset++) {
        struct slice window = input_peek_at_least(input, offset + 1);
        if (offset == window.size || !is_blank(window.data[offset])) {
            break;
        }
    }
    return offset;
}

static bool goes_on_after(struct input *input, size_t offset) {
    size_t next = peek_past_blanks(input, offset);
    return next < input_peek(input).size;
}

static form_reader *refuse(struct input *input, size_t offset, const char *fault) {
    int64_t line = 1 + count_line_ends((struct slice){input_peek(input).data, offset});
    inspection_fail(input->inspection, "line %" PRId64 ": %s", line, fault);
    return NULL;
}

/* Only its start, which is not JSON, if the value is broken or outgrows the lookahead. */
static struct slice peek_value(struct input *input, size_t start) {
    struct json_extent extent = {0};
    size_t end = start;
    do {
        end += json_extent_advance(&extent, slice_after(input_peek(input), end));
    } while (!extent.has_ended && end - start < LOOKAHEAD_BYTES && input_read(input));
    return (struct slice){input_peek(input).data + start, end - start};
}

static bool is_event_or_a2ui(struct jvalue object) {
    struct jprefix storage;
    struct slice type = jvalue_prefix(jvalue_get(object, "type"), &storage);
    if (type.size && type.data[0] >= 'A' && type.data[0] <= 'Z') {
        return true;
    }
    if (slice_starts_with(jvalue_prefix(jvalue_get(object, "version"), &storage), SLICE("v0."))) {
        return true;
    }
    for (struct jwalk member = jwalk_members(object); jwalk_next(&member);) {
        if (jvalue_exists(jvalue_get(member.value, "surfaceId"))) {
            return true;
        }
    }
    return false;
}

/* The reader for an object that holds a whole recording under `key`, or NULL. */
static form_reader *find_wrapper(struct jvalue key) {
    return jvalue_is(key, "log")        ? read_har
           : jvalue_is(key, "messages") ? read_json_messages
                                        : NULL;
}

/* The first value is too large to see whole, or is not JSON. */
static form_reader *recognise_by_opening(struct input *input, size_t start) {
    if (input_peek(input).data[start] == '[') {
        return read_json_array;
    }
    size_t key_at = peek_past_blanks(input, start + 1);
    bool is_indented =
        count_line_ends((struct slice){input_peek(input).data + start, key_at - start});
    form_reader *wrapper = find_wrapper(scan_json(peek_value(input, key_at), 1).value);
    return wrapper ? wrapper : is_indented ? read_json_sequence : read_stream;
}

static form_reader *recognise_object(struct input *input, size_t start, struct jvalue object) {
    bool is_indented = count_line_ends(jvalue_source(object));
    if (is_event_or_a2ui(object)) {
        return is_indented ? read_json_sequence : read_stream;
    }
    if (jvalue_get(object, "kind").kind == J_STRING && !jvalue_exists(jvalue_get(object, "type"))) {
        return read_devtools;
    }
    if (jvalue_exists(jvalue_get(object, "threadId")) &&
        jvalue_exists(jvalue_get(object, "messages"))) {
        return refuse(input, start, "this is a request, not a response; give it to --request");
    }
    for (struct jwalk member = jwalk_members(object); jwalk_next(&member);) {
        if (member.value.kind >= J_ARRAY && find_wrapper(member.key)) {
            return find_wrapper(member.key);
        }
    }
    if (!is_indented) {
        return read_stream;
    }
    /* The first of several events may be the faulty one. */
    return goes_on_after(input, start + object.size)
               ? read_json_sequence
               : refuse(input, start, "this JSON object is no event, A2UI or HAR export");
}

/* `first_value` is absent if it is broken or too large; its `start` then tells. */
static bool is_capture(struct jvalue first_value, struct slice start) {
    if (jvalue_exists(first_value)) {
        return jvalue_is(jvalue_get(first_value, "format"), CAPTURE_FORMAT);
    }
    const struct slice name = SLICE("\"" CAPTURE_FORMAT "\"");
    const char *found = memmem(start.data, start.size, name.data, name.size);
    struct slice before = slice_trim(slice_between(start.data, found ? found : start.data));
    before.size -= slice_ends_with(before, SLICE(":"));
    return slice_ends_with(slice_trim(before), SLICE("\"format\""));
}

static form_reader *recognise_json(struct input *input, size_t start) {
    struct slice first = peek_value(input, start);
    struct jvalue value = scan_json(first, SCAN_MAX_DEPTH).value;
    if (is_capture(value, first)) {
        return read_capture;
    }
    if (!jvalue_exists(value)) {
        return recognise_by_opening(input, start);
    }
    bool is_one_line = count_line_ends(first) == 0;
    form_reader *reader =
        value.kind == J_ARRAY ? read_json_array : recognise_object(input, start, value);
    size_t end = start + first.size;
    struct slice after = slice_after(input_peek_at_least(input, end + strlen("\r")), end);
    if (slice_starts_with(after, SLICE("\r{"))) {
        return refuse(input, start, "lines end in CR alone; save the file with LF or CRLF");
    }
    /* JSONL too may begin with a list, but goes on after it. */
    bool is_list = reader == read_json_array || reader == read_json_messages;
    return is_list && is_one_line && goes_on_after(input, end) ? read_stream : reader;
}

/* The progress meter lands in the middle of events, and a line of -v looks like unframed JSON. */
static bool is_curl_message(struct slice line) {
    return slice_starts_with(line, SLICE("% Total ")) ||
           slice_starts_with(line, SLICE("< HTTP/")) ||
           slice_ends_with(line, SLICE(" bytes data]"));
}

/* Other lines, such as the command that was typed, may stand before SSE or a response's head. */
static form_reader *recognise_lines(struct input *input, size_t start) {
    for (size_t offset = start; offset < LOOKAHEAD_BYTES;) {
        struct slice line = input_peek_line(input, offset, LOOKAHEAD_BYTES);
        if (is_sse_line(line)) {
            return read_stream;
        }
        if (is_status_line(line)) {
            return read_saved_response;
        }
        if (is_curl_message(slice_trim(line))) {
            return refuse(input, offset,
                          "curl's own messages are mixed into the response; save it with "
                          "curl -siN, and without -v");
        }
        if (line.size == 0) {
            break;
        }
        offset += line.size;
    }
    return refuse(
        input, start,
        "this is no recording: expected a JSON event, an SSE field such as 'data:', or an "
        "HTTP status line");
}

static form_reader *recognise(struct input *input) {
    struct slice magic = input_peek_at_least(input, MAGIC_BYTES);
    const char *fault = find_text_fault(magic);
    if (fault) {
        inspection_fail(input->inspection, "%s", fault);
        return NULL;
    }
    while (slice_starts_with(input_peek_at_least(input, MAGIC_BYTES), SLICE(UTF8_BOM))) {
        input_take(input, strlen(UTF8_BOM));
    }
    size_t start = peek_past_blanks(input, 0);
    struct slice text = slice_after(input_peek_at_least(input, start + MAGIC_BYTES), start);
    if (text.size == 0 || is_blank(text.data[0])) {
        return read_stream;
    }
    return text.data[0] == '{' || text.data[0] == '[' ? recognise_json(input, start)
                                                      : recognise_lines(input, start);
}

bool forms_inspect(struct inspection *inspection, const char *path) {
    struct input input;
    form_reader *reader = input_open(&input, inspection, path) ? recognise(&input) : NULL;
    bool is_done = reader && reader(&input) && !inspection->failure[0];
    input_close(&input);
    return is_done;
}
