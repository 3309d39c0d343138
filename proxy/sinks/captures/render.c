#include "proxy/sinks/captures/render.h"

#include "core/base/utf8.h"
#include "core/json/build.h"
#include "proxy/sinks/captures/format.h"
#include "proxy/system/clock.h"

#include <ctype.h>
#include <resolv.h>
#include <stdlib.h>

/* More than all that follows the last read. */
enum { CLOSING_BYTES = 256 };

/* The functions that return a JSON value return NULL when out of memory, and pass a NULL on. */

static json_t *with_stamp(json_t *object, struct stamp stamp) {
    object = object_with(object, "atMs", json_real((double)stamp.at / MILLISECOND));
    return stamp.own ? object_with(object, "ownMs", json_real((double)stamp.own / MILLISECOND))
                     : object;
}

static json_t *base64_of(struct slice bytes) {
    size_t capacity = (bytes.size + 2) / 3 * 4 + 1;
    char *text = malloc(capacity);
    json_t *value = NULL;
    if (text && b64_ntop((const unsigned char *)bytes.data, bytes.size, text, capacity) >= 0) {
        value = json_string_nocheck(text);
    }
    free(text);
    return value;
}

/* jansson makes no string of invalid UTF-8, and many tools stumble on NUL. */
static json_t *with_bytes(json_t *object, struct slice bytes) {
    json_t *text = memchr(bytes.data, 0, bytes.size) ? NULL : json_stringn(bytes.data, bytes.size);
    return text ? object_with(object, "text", text)
                : object_with(object, "base64", base64_of(bytes));
}

/* HTTP's text may hold any byte, so each becomes the character of that number. */
static json_t *latin1_of(const char *text) {
    struct buffer utf8 = buffer_with_limit(SIZE_MAX);
    for (const char *c = text; c && *c; c++) {
        char bytes[UTF8_MAX_SIZE];
        buffer_append(&utf8, (struct slice){bytes, utf8_write((unsigned char)*c, bytes)});
    }
    struct slice all = buffer_slice(&utf8);
    json_t *value = text && utf8.status == BUFFER_OK ? json_stringn(all.data, all.size) : NULL;
    buffer_fini(&utf8);
    return value;
}

static json_t *headers_of(const struct fields *fields) {
    json_t *headers = json_object();
    for (struct field field = {0}; headers && fields_next(fields, &field);) {
        char name[32] = "";
        for (size_t i = 0; field.name[i] && i + 1 < sizeof name; i++) {
            name[i] = (char)tolower((unsigned char)field.name[i]);
        }
        if (!json_object_get(headers, name)) {
            struct field_value value = fields_value(fields, name);
            headers = object_with(headers, name, value.is_partial ? NULL : latin1_of(value.text));
            free(value.joined);
        }
    }
    return headers;
}

static json_t *whole_body_of(const struct recorded_message *message) {
    struct buffer body = buffer_with_limit(SIZE_MAX);
    const struct piece *piece = NULL;
    STAILQ_FOREACH(piece, &message->pieces, link) {
        buffer_append(&body, (struct slice){piece->bytes, piece->size});
    }
    json_t *value = body.status ? NULL : with_bytes(json_object(), buffer_slice(&body));
    buffer_fini(&body);
    return value;
}

static json_t *stamp_of(const struct recorded_message *message) {
    return message->has_stamp ? with_stamp(json_object(), message->stamp) : json_null();
}

static int append_dump(const char *text, size_t size, void *out) {
    return buffer_append(out, (struct slice){text, size}) ? 0 : -1;
}

/* Appends `lead` and the value, which it takes. */
static void put_value(struct buffer *out, const char *lead, json_t *value) {
    if (buffer_append(out, slice_of(lead)) &&
        json_dump_callback(value, append_dump, out, CAPTURE_JSON_FLAGS) != 0 &&
        out->status == BUFFER_OK) {
        out->status = BUFFER_NO_MEMORY;
    }
    json_decref(value);
}

static void put_request(struct buffer *out, const struct recording *recording) {
    const struct recorded_message *request = &recording->request;
    put_value(out, ",\n  \"request\": {\n    \"method\": ", latin1_of(recording->method));
    put_value(out, ",\n    \"path\": ", latin1_of(recording->path));
    put_value(out, ",\n    \"headers\": ", headers_of(&request->fields));
    put_value(out, ",\n    \"body\": ", whole_body_of(request));
    put_value(out, ",\n    \"cut\": ", json_boolean(request->is_cut || !request->has_stamp));
    put_value(out, ",\n    \"sent\": ", stamp_of(request));
    buffer_append(out, SLICE("\n  }"));
}

/* Returns whether all of them fit. */
static bool put_reads(struct buffer *out, const struct recorded_message *response) {
    const char *lead = "\n      ";
    const struct piece *piece = NULL;
    STAILQ_FOREACH(piece, &response->pieces, link) {
        size_t size_before = out->size;
        struct slice bytes = {piece->bytes, piece->size};
        put_value(out, lead, with_bytes(with_stamp(json_object(), piece->stamp), bytes));
        if (!buffer_reserve(out, CLOSING_BYTES)) {
            out->size = size_before;
            out->status = BUFFER_OK;
            return false;
        }
        lead = ",\n      ";
    }
    return true;
}

/* Returns whether it is whole. */
static bool put_response(struct buffer *out, const struct recording *recording) {
    const struct recorded_message *response = &recording->response;
    if (!response->has_stamp) {
        put_value(out, ",\n  \"response\": ", json_null());
        return true;
    }
    put_value(out, ",\n  \"response\": {\n    \"status\": ", json_integer(recording->status));
    put_value(out, ",\n    \"headers\": ", headers_of(&response->fields));
    put_value(out, ",\n    \"hasContentLength\": ", json_boolean(recording->has_content_length));
    put_value(out, ",\n    \"began\": ", stamp_of(response));
    if (recording->began_early) {
        put_value(out, ",\n    \"early\": ", json_true());
    }
    bool is_whole = buffer_append(out, SLICE(",\n    \"reads\": [")) && put_reads(out, response) &&
                    !response->is_cut;
    put_value(out, "\n    ],\n    \"cut\": ", json_boolean(!is_whole));
    buffer_append(out, SLICE("\n  }"));
    return is_whole;
}

enum capture_result capture_render(const struct recording *recording, json_t *exchange,
                                   const char *settings, struct buffer *out) {
    put_value(out, CAPTURE_OPENING "  \"version\": ", json_integer(CAPTURE_VERSION));
    put_value(out, ",\n  \"exchange\": ", json_incref(exchange));
    buffer_append(out, SLICE(",\n  \"settings\": "));
    buffer_append(out, slice_of(settings));
    put_request(out, recording);
    bool is_whole = put_response(out, recording);
    json_t *ending = json_pack("{ss}", "kind", capture_ending_name(recording->ending));
    put_value(out, ",\n  \"ending\": ", with_stamp(ending, recording->ended));
    if (!buffer_append(out, SLICE("\n}\n"))) {
        return out->status == BUFFER_FULL ? CAPTURE_TOO_LARGE : CAPTURE_NO_MEMORY;
    }
    return is_whole ? CAPTURE_WHOLE : CAPTURE_CUT;
}
