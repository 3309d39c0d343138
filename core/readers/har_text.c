#include "core/readers/har_text.h"

#include "core/base/utf8.h"

enum { FIRST_SPECIAL_BYTE = 0x80, LAST_BYTE = 0xFF, NO_BYTE = -1 };

/* Browsers give five of these bytes to control codes. iconv() refuses those, and they are common:
 * a closing quotation mark ends in 0x9D. */
static const uint16_t special_codes[] = {
    0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
    0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
    0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178,
};

static int byte_of(uint32_t code) {
    for (size_t i = 0; code >= FIRST_SPECIAL_BYTE && i < COUNT_OF(special_codes); i++) {
        if (special_codes[i] == code) {
            return FIRST_SPECIAL_BYTE + (int)i;
        }
    }
    return code <= LAST_BYTE ? (int)code : NO_BYTE;
}

static bool encode(struct slice text, struct buffer *out) {
    while (text.size) {
        struct utf8_char character = utf8_read(text);
        int byte = byte_of(character.code);
        if (byte == NO_BYTE || !buffer_append(out, (struct slice){&(char){(char)byte}, 1})) {
            return false;
        }
        text = slice_after(text, character.size);
    }
    return true;
}

/* A stream that was cut may end inside a character. */
static bool is_utf8(struct slice text) {
    while (text.size) {
        struct utf8_char character = utf8_read(text);
        text = slice_after(text, character.size);
        if (!character.valid && text.size) {
            return false;
        }
    }
    return true;
}

void har_text_restore(struct buffer *body, double size) {
    struct buffer bytes = buffer_with_limit(SIZE_MAX);
    /* Text that takes as many bytes as the body had is right, however odd it looks. */
    if (size != (double)body->size && encode(buffer_slice(body), &bytes) &&
        is_utf8(buffer_slice(&bytes))) {
        buffer_fini(body);
        *body = bytes;
    } else {
        body->status = bytes.status ? bytes.status : body->status;
        buffer_fini(&bytes);
    }
}
