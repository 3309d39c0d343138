#include "proxy/cmd/check/har_entry.h"

#include "core/base/iso8601.h"
#include "core/base/utf8.h"
#include "core/transcript/base64.h"
#include "proxy/cmd/check/url.h"

#include <agui/validate.h>

static void terminate(struct buffer *text) {
    text->size -= buffer_append(text, SLICE("\0"));
}

static void append_string(struct buffer *text, struct jvalue string) {
    if (string.kind == J_STRING) {
        jvalue_append_text(string, text);
    }
}

/* Takes `otherwise` if the message has no such header. */
static void read_header(struct buffer *text, struct jvalue message, const char *name,
                        struct jvalue otherwise) {
    for (struct jwalk header = jwalk_items(jvalue_get(message, "headers")); jwalk_next(&header);) {
        struct jprefix storage;
        if (slice_is_nocase(jvalue_prefix(jvalue_get(header.value, "name"), &storage), name)) {
            buffer_append(text, text->size ? SLICE(",") : NO_SLICE);
            append_string(text, jvalue_get(header.value, "value"));
        }
    }
    append_string(text, text->size ? NO_JVALUE : otherwise);
}

/* HTTP/2 calls the Host :authority. */
static void read_used_headers(struct fields *fields, struct jvalue message) {
    struct buffer scratch = buffer_with_limit(SIZE_MAX);
    for (struct jwalk header = jwalk_items(jvalue_get(message, "headers")); jwalk_next(&header);) {
        char name[SHOWN_BYTES];
        struct slice given = JVALUE_PREFIX(jvalue_get(header.value, "name"));
        copy_as_utf8(name, sizeof name, slice_is(given, ":authority") ? SLICE("host") : given);
        struct slice value = jvalue_text(jvalue_get(header.value, "value"), &scratch);
        if (value.data && agui_header_use_of(name) != AGUI_HEADER_UNUSED) {
            fields_add(fields, slice_of(name), slice_split(&value, '\0'));
        }
    }
    fields->bytes.status = scratch.status ? scratch.status : fields->bytes.status;
    buffer_fini(&scratch);
}

/* Returns why the body is not whole, or NULL. */
static const char *read_body(struct buffer *body, struct jvalue content) {
    struct jvalue text = jvalue_get(content, "text");
    if (!jvalue_is_nonempty_string(text)) {
        return "the export has no response body; export with content, or use `agui-proxy serve`";
    }
    if (!jvalue_is(jvalue_get(content, "encoding"), "base64")) {
        append_string(body, text);
    } else if (!base64_decode_string(text, body)) {
        return "the response body is not valid base64";
    }
    /* Firefox keeps only the start of a large body. Decoding may also have dropped a BOM. */
    bool is_cut =
        jvalue_number(jvalue_get(content, "size")) > (double)(body->size + strlen(UTF8_BOM));
    return is_cut ? "the export has only the start of the response body" : NULL;
}

/* Frames the events again that Chrome lists for a stream. False, with no body, if it lists none or
 * has left out their data, as it does in a sanitized export. */
static bool read_listed_events(struct buffer *body, struct jvalue events) {
    struct buffer scratch = buffer_with_limit(SIZE_MAX);
    for (struct jwalk event = jwalk_items(events); jwalk_next(&event);) {
        struct slice data = jvalue_text(jvalue_get(event.value, "data"), &scratch);
        if (!data.data) {
            buffer_clear(body);
            break;
        }
        while (data.data) {
            buffer_append(body, SLICE("data: "));
            buffer_append(body, slice_split(&data, '\n'));
            buffer_append(body, SLICE("\n"));
        }
        buffer_append(body, SLICE("\n"));
    }
    buffer_fini(&scratch);
    return body->size;
}

static void read_request(struct buffer *texts, struct jvalue request) {
    struct jvalue post_data = jvalue_get(request, "postData");
    struct buffer url = buffer_with_limit(SIZE_MAX);
    append_string(&url, jvalue_get(request, "url"));
    struct slice path = url_path(buffer_slice(&url));
    buffer_append(&texts[HAR_PATH], path.size ? path : SLICE("/"));
    buffer_fini(&url);
    append_string(&texts[HAR_METHOD], jvalue_get(request, "method"));
    read_header(&texts[HAR_REQUEST_TYPE], request, "Content-Type",
                jvalue_get(post_data, "mimeType"));
    read_header(&texts[HAR_ACCEPT], request, "Accept", NO_JVALUE);
    read_body(&texts[HAR_REQUEST_BODY], post_data);
}

static void read_response(struct har_entry *entry, struct jvalue response, struct jvalue events) {
    struct buffer *body = &entry->texts[HAR_RESPONSE_BODY];
    struct jvalue content = jvalue_get(response, "content");
    double status = jvalue_number(jvalue_get(response, "status"));
    entry->status = status >= 100 && status <= 999 ? (int)status : 0;
    entry->was_aborted = jvalue_is(jvalue_get(response, "_error"), "net::ERR_ABORTED");
    entry->body_source = jvalue_get(content, "text").start;
    entry->body_fault = read_body(body, content);
    if (body->size == 0 && read_listed_events(body, events)) {
        entry->body_source = events.start;
        entry->body_fault = NULL;
    }
    read_header(&entry->texts[HAR_RESPONSE_TYPE], response, "Content-Type",
                jvalue_get(content, "mimeType"));
}

bool har_entry_init(struct har_entry *entry, struct jvalue json) {
    *entry = (struct har_entry){.request_headers = fields_with_limit(SIZE_MAX),
                                .response_headers = fields_with_limit(SIZE_MAX)};
    for (size_t i = 0; i < HAR_TEXT_COUNT; i++) {
        entry->texts[i] = buffer_with_limit(SIZE_MAX);
    }
    read_request(entry->texts, jvalue_get(json, "request"));
    read_response(entry, jvalue_get(json, "response"), jvalue_get(json, "_eventSourceMessages"));
    /* A browser may export no headers for a response that it blocked. */
    if (jvalue_has_items(jvalue_get(jvalue_get(json, "response"), "headers"))) {
        read_used_headers(&entry->request_headers, jvalue_get(json, "request"));
        read_used_headers(&entry->response_headers, jvalue_get(json, "response"));
    }
    struct jprefix storage;
    entry->started_unix_ms =
        iso8601_unix_ms(jvalue_prefix(jvalue_get(json, "startedDateTime"), &storage));
    bool is_whole = !entry->request_headers.bytes.status && !entry->response_headers.bytes.status;
    for (size_t i = 0; i < HAR_TEXT_COUNT; i++) {
        terminate(&entry->texts[i]);
        is_whole &= entry->texts[i].status == BUFFER_OK;
    }
    return is_whole;
}

void har_entry_fini(struct har_entry *entry) {
    fields_fini(&entry->request_headers);
    fields_fini(&entry->response_headers);
    for (size_t i = 0; i < HAR_TEXT_COUNT; i++) {
        buffer_fini(&entry->texts[i]);
    }
}
