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
            memcpy(out, text.data + taken, next.size);
            out += next.size;
        }
        taken += next.size;
    }
    sprintf(out, "%s'", taken < text.size ? "…" : "");
    return shown;
}

/* Chinese, Japanese and Thai have no spaces, so a run of wide characters counts too. So
 * does an email address. A pointer never does. */
static bool reads_like_words(struct slice text) {
    enum { MOST_WIDE_IN_A_NAME = 5 };
    const char *at_sign = text.size > 1 ? memchr(text.data + 1, '@', text.size - 1) : NULL;
    if (slice_starts_with(text, SLICE("/"))) {
        return false;
    }
    if (at_sign && memchr(at_sign, '.', (size_t)(text.data + text.size - at_sign)) &&
        at_sign[-1] != '/') {
        return true;
    }
    size_t wide = 0;
    uint32_t last = 0;
    for (struct slice rest = slice_up_to(text, SHOWN_BYTES); rest.size;) {
        struct utf8_char next = utf8_read(rest);
        last = next.code;
        wide += next.valid && next.size > 2;
        if (last == ' ' || last == 0xA0 || (last >= 0x3000 && last <= 0x3002)) {
            return true;
        }
        rest = slice_after(rest, next.size);
    }
    return wide > MOST_WIDE_IN_A_NAME || last == '!' || last == '?' ||
           (last == '.' && text.size > 2);
}

struct shown show_name(struct slice text) {
    if (!reads_like_words(text)) {
        return show(text);
    }
    struct shown shown;
    sprintf(shown.text, "(a text of %zu bytes)", text.size);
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
