#include "core/json/members.h"

#include "core/base/decimal.h"
#include "core/base/vector.h"
#include "core/json/build.h"

/* The log writes dozens of these for each exchange, so the room is made once. */
static void append_member(const struct members *object, const char *key, struct slice quote,
                          struct slice value) {
    const struct slice parts[] = {object->is_indented ? SLICE(",\n  \"") : SLICE(",\""),
                                  slice_of(key),
                                  object->is_indented ? SLICE("\": ") : SLICE("\":"),
                                  quote,
                                  value,
                                  quote};
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size += parts[i].size;
    }
    struct buffer *out = object->out;
    if (buffer_reserve(out, size)) {
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            memcpy(out->data + out->size, parts[i].data, parts[i].size);
            out->size += parts[i].size;
        }
    }
}

static bool needs_escaping(struct slice text) {
    const char *end = text.data + text.size;
    return skip_ordinary_chars(text.data, text.data, end) != end ||
           memchr(text.data, 0x7F, text.size);
}

void members_text(const struct members *object, const char *key, const char *text) {
    struct slice value = slice_of(text);
    if (text && needs_escaping(value)) {
        append_member(object, key, SLICE(""), SLICE(""));
        append_json(object->out, text_to_json(text), JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    } else if (text) {
        append_member(object, key, SLICE("\""), value);
    }
}

void members_number(const struct members *object, const char *key, int64_t number) {
    char digits[DECIMAL_BYTES];
    append_member(object, key, SLICE(""), decimal_of(number, digits));
}

void members_truth(const struct members *object, const char *key, bool truth) {
    append_member(object, key, SLICE(""), truth ? SLICE("true") : SLICE("false"));
}

void members_close(const struct members *object) {
    if (buffer_append(object->out, object->is_indented ? SLICE("\n}\n") : SLICE("}\n"))) {
        object->out->data[object->start] = '{';
    }
}
