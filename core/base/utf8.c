#include "core/base/utf8.h"

struct utf8_char utf8_read(struct slice text) {
    const unsigned char *bytes = (const unsigned char *)text.data;
    unsigned lead = bytes[0];
    if (lead < 0x80) {
        return (struct utf8_char){lead, 1, true};
    }
    if (lead < 0xC2 || lead > 0xF4) {
        return (struct utf8_char){UTF8_REPLACEMENT, 1, false};
    }
    uint8_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    /* The second byte's range rules out overlong forms, surrogates and codes past U+10FFFF. */
    unsigned lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    uint32_t code = lead & (0x7FU >> size);
    for (uint8_t i = 1; i < size; i++) {
        if (i == text.size || bytes[i] < lowest || bytes[i] > highest) {
            return (struct utf8_char){UTF8_REPLACEMENT, i, false};
        }
        code = code << 6 | (bytes[i] & 0x3FU);
        lowest = 0x80;
        highest = 0xBF;
    }
    return (struct utf8_char){code, size, true};
}

size_t utf8_write(uint32_t code, char out[UTF8_MAX_SIZE]) {
    static const unsigned char leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--) {
        out[i] = (char)(0x80 | (code & 0x3F));
        code >>= 6;
    }
    out[0] = (char)(leads[size] | code);
    return size;
}

size_t utf8_count_utf16_units(struct slice text) {
    size_t units = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        units += (size_t)((byte & 0xC0) != 0x80) + (byte >= 0xF0);
    }
    return units;
}
