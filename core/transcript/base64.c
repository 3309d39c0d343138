#include "core/transcript/base64.h"

#include <stdlib.h>

enum { DIGIT_BITS = 6, BYTE_BITS = 8, GROUP_DIGITS = 4, GROUP_BYTES = 3 };

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

bool base64_decode(struct slice text, struct buffer *bytes) {
    if (!buffer_reserve(bytes, text.size)) {
        return false;
    }
    unsigned bits = 0;
    unsigned bit_count = 0;
    unsigned padding = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *digit = memchr(digits, text.data[i], sizeof digits - 1);
        if (digit && !padding) {
            bits = bits << DIGIT_BITS | (unsigned)(digit - digits);
            bit_count += DIGIT_BITS;
        } else if (text.data[i] == '=' && padding < GROUP_DIGITS) {
            padding++;
        } else if (!is_blank(text.data[i])) {
            return false;
        }
        if (bit_count >= BYTE_BITS) {
            bit_count -= BYTE_BITS;
            bytes->data[bytes->size++] = (char)(bits >> bit_count);
            bits &= (1U << bit_count) - 1;
        }
    }
    /* Each = stands for two bits of the last digit, which are zero. */
    return bits == 0 && bit_count < DIGIT_BITS && bit_count == 2 * padding;
}

bool base64_decode_string(struct jvalue string, struct buffer *bytes) {
    struct buffer storage = buffer_with_limit(SIZE_MAX);
    struct slice text = jvalue_text(string, &storage);
    buffer_clear(bytes);
    bool is_decoded = text.data && storage.status == BUFFER_OK && base64_decode(text, bytes);
    buffer_fini(&storage);
    bytes->size = is_decoded ? bytes->size : 0;
    return is_decoded;
}

json_t *base64_encode_string(struct slice bytes) {
    char *text = malloc((bytes.size / GROUP_BYTES + 1) * GROUP_DIGITS);
    if (!text) {
        return NULL;
    }
    size_t size = 0;
    while (bytes.size) {
        unsigned char group[GROUP_BYTES] = {0};
        size_t count = slice_up_to(bytes, GROUP_BYTES).size;
        memcpy(group, bytes.data, count);
        bytes = slice_after(bytes, count);
        unsigned bits = (unsigned)(group[0] << 2 * BYTE_BITS | group[1] << BYTE_BITS | group[2]);
        for (size_t i = 0; i < GROUP_DIGITS; i++) {
            unsigned value = bits >> (GROUP_DIGITS - 1 - i) * DIGIT_BITS & 0x3F;
            text[size++] = (char)(i <= count ? digits[value] : '=');
        }
    }
    json_t *value = json_stringn_nocheck(text, size);
    free(text);
    return value;
}
