#include "core/json/members.h"

#include "core/json/build.h"

#include <inttypes.h>
#include <stdio.h>

static void append_member(const struct members *object, const char *key, const char *value) {
    buffer_append(object->out, object->is_indented ? SLICE(",\n  \"") : SLICE(",\""));
    buffer_append(object->out, slice_of(key));
    buffer_append(object->out, object->is_indented ? SLICE("\": ") : SLICE("\":"));
    buffer_append(object->out, slice_of(value));
}

static bool needs_escaping(const char *text) {
    while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\') {
        text++;
    }
    return *text != '\0';
}

void members_text(const struct members *object, const char *key, const char *text) {
    if (text && needs_escaping(text)) {
        append_member(object, key, "");
        append_json(object->out, text_to_json(text), JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    } else if (text) {
        append_member(object, key, "\"");
        buffer_append(object->out, slice_of(text));
        buffer_append(object->out, SLICE("\""));
    }
}

void members_number(const struct members *object, const char *key, int64_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    append_member(object, key, digits);
}

void members_truth(const struct members *object, const char *key, bool truth) {
    append_member(object, key, truth ? "true" : "false");
}

void members_close(const struct members *object) {
    if (buffer_append(object->out, object->is_indented ? SLICE("\n}\n") : SLICE("}\n"))) {
        object->out->data[object->start] = '{';
    }
}
