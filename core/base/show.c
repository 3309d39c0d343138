#include "core/base/show.h"

#include "core/base/utf8.h"
#include "core/base/vector.h"

#include <stdio.h>

bool is_invisible(uint32_t code) {
    return (code >= 0x80 && code < 0xA0) || code == 0x061C || code == 0x200E || code == 0x200F ||
           (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

struct shown show(struct slice text) {
    struct shown shown;
    char *out = shown.text;
    *out++ = '\'';
    size_t taken = 0;
    while (taken < text.size && taken < SHOWN_BYTES) {
        struct utf8_char next = utf8_read(slice_after(text, taken));
        if (!next.valid || next.code < 0x20 || next.code == 0x7F) {
            out += sprintf(out, "\\x%02x", (unsigned char)text.data[taken]);
            next.size = 1;
        } else if (is_invisible(next.code)) {
            out += sprintf(out, "\\u%04x", (unsigned)next.code);
        } else {
            out = mempcpy(out, text.data + taken, next.size);
        }
        taken += next.size;
    }
    sprintf(out, "%s'", taken < text.size ? "…" : "");
    return shown;
}

void copy_as_utf8(char *out, size_t capacity, struct slice text) {
    /* Most messages and ids are ASCII throughout. */
    size_t used = 0;
    if (text.size) {
        const char *end = text.data + slice_up_to(text, capacity - 1).size;
        used = (size_t)(skip_ordinary_chars(text.data, text.data, end) - text.data);
        memcpy(out, text.data, used);
        text = slice_after(text, used);
    }
    while (text.size) {
        struct utf8_char next = utf8_read(text);
        struct slice bytes =
            next.valid && next.code ? (struct slice){text.data, next.size} : SLICE("\uFFFD");
        if (used + bytes.size >= capacity) {
            break;
        }
        for (size_t i = 0; i < bytes.size; i++) {
            out[used++] = bytes.data[i];
        }
        text = slice_after(text, next.size);
    }
    out[used] = '\0';
}
