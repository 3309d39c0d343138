/* A browser's HAR export, read one entry at a time. */
#include "core/base/iso8601.h"
#include "core/json/scan.h"
#include "core/readers/export.h"
#include "core/readers/har_text.h"
#include "core/readers/json_reader.h"
#include "core/readers/readers.h"
#include "core/readers/signs.h"
#include "core/transcript/base64.h"

#include <inttypes.h>

enum { MS_PER_SECOND = 1000 };

/* Whether the validator's checks for browsers need the header, or it describes the content. */
static bool is_wanted(struct field field, bool is_for_browsers) {
    return field_is(field, "Content-Type") || field_is(field, "Accept") ||
           (is_for_browsers && agui_header_use_of(field.name) != AGUI_HEADER_UNUSED);
}

/* HTTP/2 calls the Host :authority. `content` may name the type where no header does. */
static void read_headers(struct fields *fields, struct jvalue message, struct jvalue content,
                         bool is_for_browsers) {
    struct buffer scratch = buffer_with_limit(SIZE_MAX);
    for (struct jwalk header = jwalk_items(jvalue_get(message, "headers")); jwalk_next(&header);) {
        char name[SHOWN_BYTES];
        struct slice given = JVALUE_PREFIX(jvalue_get(header.value, "name"));
        copy_as_utf8(name, sizeof name, slice_is(given, ":authority") ? SLICE("host") : given);
        struct slice value = jvalue_text(jvalue_get(header.value, "value"), &scratch);
        if (value.data && is_wanted((struct field){.name = name}, is_for_browsers)) {
            fields_add(fields, slice_of(name), slice_split(&value, '\0'));
        }
    }
    struct slice type = jvalue_text(jvalue_get(content, "mimeType"), &scratch);
    if (type.size && !fields_get(fields, "Content-Type")) {
        fields_add(fields, SLICE("Content-Type"), slice_split(&type, '\0'));
    }
    fields->bytes.status = scratch.status ? scratch.status : fields->bytes.status;
    buffer_fini(&scratch);
}

/* Returns why the body is not whole, or NULL. `may_be_misread` is as har_text.h says. */
static const char *read_body(struct buffer *body, struct jvalue content, bool may_be_misread) {
    struct jvalue text = jvalue_get(content, "text");
    double size = jvalue_number(jvalue_get(content, "size"));
    if (!jvalue_is_nonempty_string(text)) {
        return "the export has no response body; export with content, or use `agui-proxy serve`";
    }
    if (!jvalue_is(jvalue_get(content, "encoding"), "base64")) {
        if (jvalue_append_text(text, body) && may_be_misread) {
            har_text_restore(body, size);
        }
    } else if (!base64_decode_string(text, body)) {
        return "the response body is not valid base64";
    }
    /* Firefox keeps only the start of a large body. Decoding may also have dropped a BOM. */
    bool is_cut = size > (double)(body->size + strlen(UTF8_BOM));
    return is_cut ? "the export has only the start of the response body" : NULL;
}

/* Frames the events again that Chrome lists for a stream. False, with no body, if it lists none or
 * has left out their data, as it does in a sanitized export. */
static bool read_listed_events(struct export_entry *entry, struct jvalue events) {
    struct buffer scratch = buffer_with_limit(SIZE_MAX);
    for (struct jwalk event = jwalk_items(events); jwalk_next(&event);) {
        struct slice data = jvalue_text(jvalue_get(event.value, "data"), &scratch);
        if (!data.data) {
            buffer_clear(&entry->body);
            break;
        }
        export_entry_add_frame(entry, "data: ", data);
    }
    buffer_fini(&scratch);
    return entry->body.size;
}

/* Up to the end of the first SSE frame that has data. */
static size_t size_of_event(struct slice body) {
    bool has_data = false;
    for (struct slice rest = body; rest.size;) {
        struct slice line = slice_trim(slice_split(&rest, '\n'));
        if (has_data && !line.size && rest.data) {
            return body.size - rest.size;
        }
        has_data |= slice_starts_with(line, SLICE("data"));
    }
    return body.size;
}

/* Even a sanitized export says when each event came, though by a clock of its own. */
static void cut_at_listed_events(struct export_entry *entry, struct jvalue events) {
    struct slice body = buffer_slice(&entry->body);
    double first_seconds = 0;
    for (struct jwalk event = jwalk_items(events); body.size && jwalk_next(&event);) {
        double seconds = jvalue_number(jvalue_get(event.value, "time"));
        first_seconds = event.index == 0 ? seconds : first_seconds;
        struct body_piece piece = {size_of_event(body),
                                   entry->head_at +
                                       export_duration((seconds - first_seconds) * MS_PER_SECOND),
                                   entry->line};
        export_entry_add_piece(entry, piece);
        body = slice_after(body, piece.size);
    }
}

/* Chrome names what went wrong with a response that had begun. */
static agui_ending ending_of(struct jvalue error) {
    static const char *const breaks[] = {
        "net::ERR_INCOMPLETE_CHUNKED_ENCODING", "net::ERR_CONTENT_LENGTH_MISMATCH",
        "net::ERR_CONNECTION_RESET", "net::ERR_CONNECTION_CLOSED", "net::ERR_HTTP2_PROTOCOL_ERROR"};
    struct slice name = JVALUE_PREFIX(error);
    return slice_is(name, "net::ERR_ABORTED")                              ? AGUI_ENDING_ABANDONED
           : slice_find(name, breaks, COUNT_OF(breaks)) < COUNT_OF(breaks) ? AGUI_ENDING_BROKEN
                                                                           : AGUI_ENDING_COMPLETE;
}

/* Follows the headers. Its findings get the line where the body stands. */
static void read_response(struct export_entry *entry, struct jvalue json) {
    struct jvalue response = jvalue_get(json, "response");
    struct jvalue content = jvalue_get(response, "content");
    struct jvalue events = jvalue_get(json, "_eventSourceMessages");
    double status = jvalue_number(jvalue_get(response, "status"));
    entry->status = status >= 100 && status <= 999 ? (int)status : 0;
    entry->ending = ending_of(jvalue_get(response, "_error"));
    entry->head_at =
        export_duration(jvalue_number(jvalue_get(jvalue_get(json, "timings"), "wait")));
    const char *type = fields_get(&entry->response_headers, "Content-Type");
    const char *source = jvalue_get(content, "text").start;
    entry->body_fault = read_body(&entry->body, content, !type || !strcasestr(type, "utf-8"));
    if (entry->body.size == 0 && read_listed_events(entry, events)) {
        source = events.start;
        entry->body_fault = NULL;
    }
    entry->line += source ? count_line_ends(slice_between(json.start, source)) : 0;
    cut_at_listed_events(entry, events);
    /* A body in HAR should have lost its Content-Encoding, but some exporters leave gzip on. */
    if (slice_starts_with(buffer_slice(&entry->body), SLICE(GZIP_MAGIC))) {
        fields_add(&entry->response_headers, SLICE("Content-Encoding"), SLICE("gzip"));
    }
}

static void read_entry(struct export_entry *entry, struct jvalue json) {
    struct jvalue request = jvalue_get(json, "request");
    struct jvalue post_data = jvalue_get(request, "postData");
    struct jvalue response = jvalue_get(json, "response");
    /* A browser may export no headers for a response that it blocked. */
    bool has_headers = jvalue_has_items(jvalue_get(response, "headers"));
    export_entry_set_target(entry, jvalue_get(request, "method"), jvalue_get(request, "url"));
    read_headers(&entry->request_headers, request, post_data, has_headers);
    read_body(&entry->request_body, post_data, false);
    read_headers(&entry->response_headers, response, jvalue_get(response, "content"), has_headers);
    read_response(entry, json);
    entry->started_unix_ms = iso8601_unix_ms(JVALUE_PREFIX(jvalue_get(json, "startedDateTime")));
}

static bool visit_entry(struct json_reader *reader, void *user) {
    struct export *export = user;
    struct slice text = buffer_slice(&reader->value);
    if (text.size > MAX_ENTRY_BYTES) {
        export_skip(export, "the entry is larger than 256 MiB");
        return true;
    }
    struct scan_result scan = scan_json(text, SCAN_MAX_DEPTH);
    if (scan.value.kind != J_OBJECT) {
        text.size = scan.error_offset;
        return inspection_fail(export->inspection,
                               "line %" PRId64 ": entry %" PRIu64 " is not a valid JSON object",
                               reader->value_line + count_line_ends(text), export->entries);
    }
    struct export_entry entry = export_entry_new(reader->value_line);
    read_entry(&entry, scan.value);
    return export_take(export, &entry);
}

static bool visit_entries(struct json_reader *reader, void *export) {
    return json_reader_items(reader, visit_entry, export);
}

static bool visit_log(struct json_reader *reader, void *export) {
    return json_reader_member(reader, "entries", visit_entries, export);
}

bool read_har(struct input *input) {
    struct export export;
    struct json_reader reader = json_reader_of(input, MAX_ENTRY_BYTES);
    bool is_read = export_open(&export, input->inspection, "HAR export") &&
                   json_reader_member(&reader, "log", visit_log, &export) &&
                   json_reader_end(&reader);
    buffer_fini(&reader.value);
    return export_close(&export, is_read);
}
