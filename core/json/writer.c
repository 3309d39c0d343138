#include "core/json/writer.h"

#include "core/base/decimal.h"

#include <jansson.h>
#include <math.h>

enum { NUMBER_BYTES = 32, SURROGATE_BYTES = 3 };

static void begin_value(struct jwriter *json) {
    if (json->comma_due) {
        buffer_append(json->out, SLICE(","));
    }
    json->comma_due = true;
}

void jwrite_open(struct jwriter *json, char bracket) {
    begin_value(json);
    buffer_append(json->out, BYTES_OF(bracket));
    json->comma_due = false;
}

void jwrite_close(struct jwriter *json, char bracket) {
    buffer_append(json->out, BYTES_OF(bracket));
    json->comma_due = true;
}

void jwrite_key(struct jwriter *json, struct slice key) {
    jwrite_string(json, key);
    buffer_append(json->out, SLICE(":"));
    json->comma_due = false;
}

void jwrite_literal(struct jwriter *json, const char *literal) {
    begin_value(json);
    buffer_append(json->out, slice_of(literal));
}

/* A string may be nothing but these, and snprintf() would take most of the time. */
static void append_code_unit(struct buffer *out, unsigned unit) {
    static const char HEX[] = "0123456789abcdef";
    const char escape[] = {
        '\\', 'u', HEX[unit >> 12], HEX[unit >> 8 & 0xF], HEX[unit >> 4 & 0xF], HEX[unit & 0xF]};
    buffer_append(out, BYTES_OF(escape));
}

static void append_escape(struct buffer *out, unsigned char byte) {
    static const char SHORT_FORMS[] = {
        ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't', ['"'] = '"', ['\\'] = '\\'};
    const char escape[] = {'\\', SHORT_FORMS[byte]};
    if (SHORT_FORMS[byte]) {
        buffer_append(out, BYTES_OF(escape));
    } else {
        append_code_unit(out, byte);
    }
}

static bool is_surrogate(struct slice text) {
    return text.size >= SURROGATE_BYTES && (unsigned char)text.data[0] == 0xED &&
           (unsigned char)text.data[1] >= 0xA0;
}

static void append_surrogate(struct buffer *out, const char *bytes) {
    append_code_unit(out, 0xD000 | (bytes[1] & 0x3FU) << 6 | (bytes[2] & 0x3FU));
}

/* Not jansson's job, because invalid UTF-8 has to reach the rules as it was sent. */
void jwrite_string(struct jwriter *json, struct slice text) {
    begin_value(json);
    buffer_append(json->out, SLICE("\""));
    size_t written = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte < ' ' || byte == '"' || byte == '\\') {
            buffer_append(json->out, slice_between(text.data + written, text.data + i));
            append_escape(json->out, byte);
            written = i + 1;
        } else if (json->escapes_surrogates && is_surrogate(slice_after(text, i))) {
            buffer_append(json->out, slice_between(text.data + written, text.data + i));
            append_surrogate(json->out, text.data + i);
            written = i + SURROGATE_BYTES;
        }
    }
    buffer_append(json->out, slice_after(text, written));
    buffer_append(json->out, SLICE("\""));
}

void jwrite_integer(struct jwriter *json, int64_t value) {
    char digits[DECIMAL_BYTES];
    begin_value(json);
    buffer_append(json->out, decimal_of(value, digits));
}

void jwrite_real(struct jwriter *json, double value) {
    if (!isfinite(value)) {
        jwrite_literal(json, "null");
        return;
    }
    if (value == trunc(value) && fabs(value) < 0x1p53) {
        jwrite_integer(json, (int64_t)value);
        return;
    }
    /* Unlike printf, jansson writes a point whatever the host program's locale. */
    char digits[NUMBER_BYTES] = "";
    json_t *real = json_real(value);
    if (json_dumpb(real, digits, sizeof digits - 1, JSON_ENCODE_ANY) == 0) {
        json->out->status = BUFFER_NO_MEMORY;
    }
    json_decref(real);
    jwrite_literal(json, digits);
}
