/* UTF-8 as browsers decode it. */
#pragma once

#include "core/base/slice.h"

#define UTF8_BOM "\xEF\xBB\xBF"

enum { UTF8_MAX_SIZE = 4, UTF8_REPLACEMENT = 0xFFFD };

struct utf8_char {
    uint32_t code; /* U+FFFD if not valid */
    uint8_t size;  /* if not valid, the bytes that one U+FFFD stands for */
    bool valid;
};

static inline struct slice utf8_without_bom(struct slice text) {
    return slice_starts_with(text, SLICE(UTF8_BOM)) ? slice_after(text, strlen(UTF8_BOM)) : text;
}

/* Reads the first character of `text`, which must not be empty. */
struct utf8_char utf8_read(struct slice text);

/* Writes `code`, a lone surrogate too, and returns its size. */
size_t utf8_write(uint32_t code, char out[UTF8_MAX_SIZE]);

/* What JavaScript calls the length of the text. Adds up over pieces cut anywhere. */
size_t utf8_count_utf16_units(struct slice text);
