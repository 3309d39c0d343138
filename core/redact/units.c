#include "core/redact/units.h"

#include "core/base/utf8.h"
#include "core/json/jvalue.h"

enum { FIRST_HIGH = 0xD800, FIRST_LOW = 0xDC00, PAST_LOW = 0xE000, FIRST_PAIRED = 0x10000 };

static bool is_escape(struct slice source, enum spelling spelling) {
    return spelling == SPELT_AS_JSON && source.data[0] == '\\';
}

static struct utf8_char read_char(struct slice source, enum spelling spelling) {
    return is_escape(source, spelling) ? jvalue_read_escape(source.data) : utf8_read(source);
}

static uint32_t join_pair(const uint16_t pair[2]) {
    return FIRST_PAIRED + ((pair[0] & 0x3FFU) << 10 | (pair[1] & 0x3FFU));
}

bool units_read(struct buffer *units, struct slice source, enum spelling spelling) {
    if (!buffer_reserve(units, source.size * sizeof(uint16_t))) {
        return false;
    }
    struct units all = units_in(units);
    while (source.size) {
        struct utf8_char next = read_char(source, spelling);
        if (next.code >= FIRST_PAIRED) {
            all.data[all.count++] = (uint16_t)(FIRST_HIGH + ((next.code - FIRST_PAIRED) >> 10));
            next.code = FIRST_LOW + (next.code & 0x3FF);
        }
        all.data[all.count++] = (uint16_t)next.code;
        source = slice_after(source, next.size);
    }
    units->size = all.count * sizeof(uint16_t);
    return true;
}

static void write_long_escape(uint16_t unit, char to[LONG_ESCAPE_BYTES]) {
    *to++ = '\\';
    *to++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4) {
        *to++ = "0123456789abcdef"[unit >> shift & 0xF];
    }
}

void units_write(const uint16_t *units, struct slice source, enum spelling spelling, char *to) {
    /* By their size, bytes that a decoder takes for one broken character. */
    static const char *const broken[] = {NULL, "\xFF", "\xE2\x80", "\xF0\x90\x80"};
    while (source.size) {
        struct utf8_char old = read_char(source, spelling);
        bool is_pair = old.code >= FIRST_PAIRED;
        if (!old.valid) {
            memcpy(to, broken[old.size], old.size);
        } else if (!is_escape(source, spelling)) {
            char bytes[UTF8_MAX_SIZE] = "";
            utf8_write(is_pair ? join_pair(units) : *units, bytes);
            memcpy(to, bytes, old.size);
        } else if (old.size == LONG_ESCAPE_BYTES) {
            write_long_escape(*units, to);
        } else {
            memcpy(to, source.data, old.size);
        }
        units += 1 + is_pair;
        to += old.size;
        source = slice_after(source, old.size);
    }
}

bool units_append_utf8(struct buffer *bytes, struct units units) {
    for (size_t i = 0; i < units.count && buffer_reserve(bytes, UTF8_MAX_SIZE); i++) {
        uint32_t code = units.data[i];
        if (code >= FIRST_HIGH && code < PAST_LOW) {
            bool is_pair = code < FIRST_LOW && i + 1 < units.count &&
                           units.data[i + 1] >= FIRST_LOW && units.data[i + 1] < PAST_LOW;
            code = is_pair ? join_pair(&units.data[i++]) : UTF8_REPLACEMENT;
        }
        bytes->size += utf8_write(code, bytes->data + bytes->size);
    }
    return bytes->status == BUFFER_OK;
}
