#include "core/redact/heads.h"

#include "core/base/decimal.h"
#include "core/json/build.h"
#include "core/json/scan.h"
#include "core/transcript/capture.h"

#define BROWSER_SIGN "Mozilla/"

static bool is_among(struct field field, const char *const names[], size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (field_is(field, names[i])) {
            return true;
        }
    }
    return false;
}

/* In a list such as "text/plain; name=a.txt, text/html;q=0.5". */
static void blot_parameters(char *list) {
    for (char *at = list; (at = strchr(at, ';'));) {
        at += 1 + strspn(at + 1, " \t");
        bool is_known = strncasecmp(at, "q=", strlen("q=")) == 0 ||
                        strncasecmp(at, "charset=", strlen("charset=")) == 0;
        for (bool is_quoted = false; !is_known && *at && (is_quoted || !strchr(",;", *at)); at++) {
            is_quoted ^= *at == '"';
            *at = 'x';
        }
    }
}

static void blot_value(struct field field, char *value) {
    static const char *const of_transport[] = {"accept-encoding",   "content-encoding",
                                               "content-length",    "transfer-encoding",
                                               "x-accel-buffering", "cache-control"};
    static const char *const of_types[] = {"accept", "content-type"};
    size_t size = strlen(value);
    size_t kept = 0;
    if (is_among(field, of_types, COUNT_OF(of_types))) {
        blot_parameters(value);
        kept = size;
    } else if (field_is(field, "user-agent")) {
        kept = slice_starts_with(slice_of(value), SLICE(BROWSER_SIGN)) ? strlen(BROWSER_SIGN) : 0;
    } else if (is_among(field, of_transport, COUNT_OF(of_transport)) ||
               agui_header_use_of(field.name) == AGUI_HEADER_VALUE) {
        kept = size;
    }
    memset(value + kept, 'x', size - kept);
}

void heads_redact_fields(struct slice bytes, const size_t *repacked_size, struct fields *out) {
    struct fields fields = fields_in(bytes);
    for (struct field field = {0}; fields_next(&fields, &field);) {
        char digits[DECIMAL_BYTES];
        struct slice value = slice_trim(slice_of(field.value));
        if (repacked_size && field_is(field, "content-length")) {
            value = decimal_of((int64_t)*repacked_size, digits);
        }
        if (fields_add(out, slice_of(field.name), value)) {
            blot_value(field, out->bytes.data + out->bytes.size - 1 - value.size);
        }
    }
}

void heads_redact_exchange(struct slice exchange, struct buffer *out) {
    static const char *const names[] = {
        "time",    "requestId", "route",  "method",   "path", "threadId", "runId",
        "outcome", "events",    "errors", "warnings", "info", "symptoms", "proxyVersion"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(scan_json(exchange, SCAN_MAX_DEPTH).value, COUNT_OF(names), names, found);
    json_t *kept = json_object();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        json_t *value = found[i].kind == J_STRING || found[i].kind == J_NUMBER
                            ? json_loadb(found[i].start, found[i].size, JSON_DECODE_ANY, NULL)
                            : NULL;
        kept = value ? object_with(kept, names[i], value) : kept;
    }
    append_json(out, kept, CAPTURE_JSON_FLAGS);
}
