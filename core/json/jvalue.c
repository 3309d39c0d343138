#include "core/json/jvalue.h"

#include "core/base/vector.h"
#include "core/json/pointer.h"

#include <float.h>
#include <jansson.h>
#include <math.h>

const char *jkind_name(enum jkind kind) {
    static const char *const names[J_KIND_COUNT] = {"absent",   "null",     "a boolean", "a number",
                                                    "a string", "an array", "an object"};
    return names[kind];
}

static uint32_t read_hex4(const char *digits) {
    uint32_t code = 0;
    for (int i = 0; i < 4; i++) {
        code = code << 4 | (uint32_t)((digits[i] & 0xF) + (digits[i] > '9' ? 9 : 0));
    }
    return code;
}

struct utf8_char jvalue_read_escape(const char *escape) {
    static const char letters[] = "b\bf\fn\nr\rt\t\"\"\\\\//";
    if (escape[1] != 'u') {
        return (struct utf8_char){(uint32_t)strchr(letters, escape[1])[1], SHORT_ESCAPE_BYTES,
                                  true};
    }
    return (struct utf8_char){read_hex4(escape + 2), LONG_ESCAPE_BYTES, true};
}

static uint32_t take_char(struct slice *rest) {
    struct utf8_char next = *rest->data == '\\' ? jvalue_read_escape(rest->data) : utf8_read(*rest);
    *rest = slice_after(*rest, next.size);
    return next.code;
}

/* Writes `code` at out + size and returns the new size. */
static size_t put_char(char *out, size_t size, uint32_t code) {
    const unsigned char *end = (const unsigned char *)out + size;
    if (code >= 0xDC00 && code <= 0xDFFF && size >= 3 && end[-3] == 0xED &&
        (end[-2] & 0xF0) == 0xA0) {
        code = 0x10000 + ((end[-2] & 0xFU) << 16 | (end[-1] & 0x3FU) << 10 | (code & 0x3FF));
        size -= 3;
    }
    return size + utf8_write(code, out + size);
}

bool jvalue_append_text(struct jvalue string, struct buffer *out) {
    if (string.kind != J_STRING) {
        return false;
    }
    struct slice rest = jvalue_inside(string);
    if (string.plain) {
        return buffer_append(out, rest);
    }
    while (rest.size) {
        const char *special = skip_ordinary_chars(rest.data, rest.data, rest.data + rest.size);
        struct slice ordinary = slice_between(rest.data, special);
        rest = slice_after(rest, ordinary.size);
        if (!buffer_append(out, ordinary) || (rest.size && !buffer_reserve(out, UTF8_MAX_SIZE))) {
            return false;
        }
        if (rest.size) {
            out->size = put_char(out->data, out->size, take_char(&rest));
        }
    }
    return true;
}

struct slice jvalue_text(struct jvalue string, struct buffer *scratch) {
    if (string.kind == J_STRING && string.plain) {
        return jvalue_inside(string);
    }
    buffer_clear(scratch);
    return jvalue_append_text(string, scratch) ? buffer_slice(scratch) : NO_SLICE;
}

struct slice jvalue_prefix(struct jvalue string, struct jprefix *storage) {
    if (string.kind != J_STRING) {
        return NO_SLICE;
    }
    struct slice rest = jvalue_inside(string);
    if (string.plain) {
        return rest;
    }
    size_t size = 0;
    while (rest.size && size + UTF8_MAX_SIZE <= sizeof storage->bytes) {
        size = put_char(storage->bytes, size, take_char(&rest));
    }
    return (struct slice){storage->bytes, size};
}

bool jvalue_is(struct jvalue string, const char *text) {
    struct jprefix storage;
    return slice_is(jvalue_prefix(string, &storage), text);
}

bool jvalue_looks_like_container(struct jvalue string) {
    struct slice start = slice_trim(JVALUE_PREFIX(string));
    return start.size && (start.data[0] == '[' || start.data[0] == '{');
}

bool jvalue_is_pointer(struct jvalue string) {
    if (string.kind != J_STRING) {
        return false;
    }
    struct slice rest = jvalue_inside(string);
    if (string.plain) {
        return pointer_is_valid(rest);
    }
    bool valid = rest.size == 0 || take_char(&rest) == '/';
    while (valid && rest.size) {
        if (take_char(&rest) == '~') {
            uint32_t escaped = rest.size ? take_char(&rest) : 0;
            valid = escaped == '0' || escaped == '1';
        }
    }
    return valid;
}

struct shown jvalue_show(struct jvalue string) {
    struct jprefix storage;
    return show(jvalue_prefix(string, &storage));
}

double jvalue_number(struct jvalue number) {
    if (number.kind != J_NUMBER) {
        return NAN;
    }
    bool negative = number.start[0] == '-';
    double magnitude = 0;
    if (number.plain && number.size <= DBL_DIG) {
        for (uint32_t i = negative; i < number.size; i++) {
            magnitude = magnitude * 10 + (number.start[i] - '0');
        }
    } else {
        /* Unlike strtod, jansson ignores the locale and needs no terminating NUL. */
        json_t *parsed = json_loadb(number.start + negative, number.size - negative,
                                    JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
        magnitude = parsed ? json_real_value(parsed) : DBL_MAX;
        json_decref(parsed);
    }
    return negative ? -magnitude : magnitude;
}
