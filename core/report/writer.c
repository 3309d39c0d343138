#include "core/report/writer.h"

#include "core/base/show.h"
#include "core/base/utf8.h"
#include "core/json/build.h"

#include <stdarg.h>
#include <stdlib.h>

struct writer writer_new(bool color) {
    return (struct writer){buffer_with_limit(SIZE_MAX), color};
}

char *writer_finish(struct writer *out) {
    if (!buffer_append(&out->text, SLICE("\0"))) {
        buffer_fini(&out->text);
    }
    return out->text.data;
}

void writer_discard(struct writer *part, struct writer *whole) {
    if (part->text.status != BUFFER_OK) {
        whole->text.status = part->text.status;
    }
    buffer_fini(&part->text);
}

void put(struct writer *out, const char *text) {
    buffer_append(&out->text, slice_of(text));
}

void putf(struct writer *out, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0) {
        out->text.status = BUFFER_NO_MEMORY;
        return;
    }
    put(out, text);
    free(text);
}

static const char *xml_entity(uint32_t code) {
    static const char *const entities[] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&apos;"};
    return code < COUNT_OF(entities) ? entities[code] : NULL;
}

static void put_escaped(struct writer *out, struct slice text, bool as_xml) {
    while (text.size) {
        struct utf8_char next = utf8_read(text);
        if (!next.valid || next.code < 0x20 || next.code == 0x7F) {
            putf(out, "\\x%02x", (unsigned char)text.data[0]);
            next.size = 1;
        } else if (is_invisible(next.code) || next.code == 0xFFFE || next.code == 0xFFFF) {
            putf(out, "\\u%04x", (unsigned)next.code);
        } else if (as_xml && xml_entity(next.code)) {
            put(out, xml_entity(next.code));
        } else {
            buffer_append(&out->text, (struct slice){text.data, next.size});
        }
        text = slice_after(text, next.size);
    }
}

void put_visible(struct writer *out, const char *text) {
    put_escaped(out, slice_of(text), false);
}

void put_xml(struct writer *out, const char *text) {
    put_escaped(out, slice_of(text), true);
}

void put_entry(struct writer *out, const json_t *entry,
               void (*put_text)(struct writer *out, const char *text)) {
    char *line = json_dumps(entry, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
    out->text.status = line ? out->text.status : BUFFER_NO_MEMORY;
    put_text(out, line);
    free(line);
}

void put_json(struct writer *out, json_t *value) {
    append_json(&out->text, value, JSON_ENSURE_ASCII | JSON_INDENT(2));
    put(out, "\n");
}
