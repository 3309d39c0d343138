#include "core/transcript/capture.h"

#include "core/base/utf8.h"
#include "core/json/build.h"
#include "core/transcript/base64.h"

#include <ctype.h>
#include <stdlib.h>

/* More than all that follows the last read. */
enum { CLOSING_BYTES = 256 };

/* The steps that come at most once, by kind. The file gives each a place of its own. */
struct outline {
    struct step steps[STEP_END + 1];
    bool has[STEP_END + 1];
    bool response_is_early;
};

static struct outline outline_of(const struct transcript *transcript) {
    struct outline outline = {0};
    for (struct step_walk walk = {.next = transcript->first}; step_walk_next(&walk);) {
        outline.steps[walk.step.kind] = walk.step;
        outline.has[walk.step.kind] = true;
        if (walk.step.kind == STEP_RESPONSE_HEAD) {
            outline.response_is_early = !outline.has[STEP_REQUEST_END];
        }
    }
    return outline;
}

/* The functions that return a JSON value return NULL when out of memory, and pass a NULL on. */

static json_t *with_ms(json_t *object, const char *key, agui_time time) {
    return object_with(object, key, json_real((double)time / MICROSECONDS_PER_MS));
}

static json_t *with_moment(json_t *object, const struct step *step) {
    object = with_ms(object, "atMs", step->time);
    return step->proxy_delay ? with_ms(object, "ownMs", step->proxy_delay) : object;
}

/* jansson makes no string of invalid UTF-8, and many tools stumble on NUL. */
static json_t *with_bytes(json_t *object, struct slice bytes) {
    json_t *text = memchr(bytes.data, 0, bytes.size) ? NULL : json_stringn(bytes.data, bytes.size);
    return text ? object_with(object, "text", text)
                : object_with(object, "base64", base64_encode_string(bytes));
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

static json_t *headers_of(const struct step *head) {
    struct fields fields = fields_in(head->bytes);
    json_t *headers = json_object();
    for (struct field field = {0}; headers && fields_next(&fields, &field);) {
        char *name = strdup(field.name);
        for (char *letter = name; letter && *letter; letter++) {
            *letter = (char)tolower((unsigned char)*letter);
        }
        if (!json_object_get(headers, name)) {
            struct field_value value = fields_value(&fields, field.name);
            headers = object_with(headers, name, value.is_partial ? NULL : latin1_of(value.text));
            free(value.joined);
        }
        free(name);
    }
    return headers;
}

static json_t *request_body_of(const struct transcript *transcript) {
    struct buffer body = buffer_with_limit(SIZE_MAX);
    for (struct step_walk walk = {.next = transcript->first}; step_walk_next(&walk);) {
        if (walk.step.kind == STEP_REQUEST_BODY) {
            buffer_append(&body, walk.step.bytes);
        }
    }
    json_t *value = body.status ? NULL : with_bytes(json_object(), buffer_slice(&body));
    buffer_fini(&body);
    return value;
}

/* Appends `lead` and the value, which it takes. */
static void put_value(struct buffer *out, const char *lead, json_t *value) {
    buffer_append(out, slice_of(lead));
    append_json(out, value, CAPTURE_JSON_FLAGS);
}

static void put_request(struct buffer *out, const struct capture *capture,
                        const struct outline *outline) {
    const struct step *head = &outline->steps[STEP_REQUEST_HEAD];
    bool was_sent = outline->has[STEP_REQUEST_END];
    put_value(out, ",\n  \"request\": {\n    \"method\": ", latin1_of(head->method));
    put_value(out, ",\n    \"path\": ", latin1_of(head->target));
    put_value(out, ",\n    \"headers\": ", headers_of(head));
    put_value(out, ",\n    \"body\": ", request_body_of(&capture->transcript));
    put_value(out, ",\n    \"cut\": ", json_boolean(capture->request_is_cut || !was_sent));
    put_value(out, ",\n    \"sent\": ",
              was_sent ? with_moment(json_object(), &outline->steps[STEP_REQUEST_END])
                       : json_null());
    buffer_append(out, SLICE("\n  }"));
}

/* Returns whether all of them fit. A tick is written as an empty read. */
static bool put_reads(struct buffer *out, const struct transcript *transcript) {
    const char *lead = "\n      ";
    for (struct step_walk walk = {.next = transcript->first}; step_walk_next(&walk);) {
        if (walk.step.kind != STEP_RESPONSE_BODY && walk.step.kind != STEP_TICK) {
            continue;
        }
        size_t size_before = out->size;
        put_value(out, lead, with_bytes(with_moment(json_object(), &walk.step), walk.step.bytes));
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
static bool put_response(struct buffer *out, const struct capture *capture,
                         const struct outline *outline) {
    if (!outline->has[STEP_RESPONSE_HEAD]) {
        put_value(out, ",\n  \"response\": ", json_null());
        return true;
    }
    const struct step *head = &outline->steps[STEP_RESPONSE_HEAD];
    put_value(out, ",\n  \"response\": {\n    \"status\": ", json_integer(head->status));
    put_value(out, ",\n    \"headers\": ", headers_of(head));
    put_value(out, ",\n    \"hasContentLength\": ", json_boolean(head->has_content_length));
    put_value(out, ",\n    \"began\": ", with_moment(json_object(), head));
    if (outline->response_is_early) {
        put_value(out, ",\n    \"early\": ", json_true());
    }
    bool is_whole = buffer_append(out, SLICE(",\n    \"reads\": [")) &&
                    put_reads(out, &capture->transcript) && !capture->response_is_cut;
    put_value(out, "\n    ],\n    \"cut\": ", json_boolean(!is_whole));
    buffer_append(out, SLICE("\n  }"));
    return is_whole;
}

bool capture_write(const struct capture *capture, struct buffer *out) {
    struct outline outline = outline_of(&capture->transcript);
    put_value(out, CAPTURE_OPENING "  \"version\": ", json_integer(CAPTURE_VERSION));
    buffer_append(out, SLICE(",\n  \"exchange\": "));
    buffer_append(out, capture->exchange);
    buffer_append(out, SLICE(",\n  \"settings\": "));
    buffer_append(out, capture->settings);
    put_request(out, capture, &outline);
    bool is_whole = put_response(out, capture, &outline);
    const struct step *end = outline.has[STEP_END] ? &outline.steps[STEP_END] : &capture->cut_end;
    json_t *ending = json_pack("{ss}", "kind", capture_ending_name(end->ending));
    put_value(out, ",\n  \"ending\": ", with_moment(ending, end));
    if (capture->redacted.data) {
        buffer_append(out, SLICE(",\n  \"redacted\": "));
        buffer_append(out, capture->redacted);
    }
    buffer_append(out, SLICE("\n}\n"));
    return is_whole;
}
