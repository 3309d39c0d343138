#include "core/http/fields.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

size_t fields_count(const struct fields *fields, const char *name) {
    size_t count = 0;
    for (struct field field = {0}; fields_next(fields, &field);) {
        count += field_is(field, name);
    }
    return count;
}

bool fields_list_has(const struct fields *fields, const char *name, const char *item) {
    for (struct field field = {0}; fields_next(fields, &field);) {
        if (field_is(field, name) && http_list_has(field.value, item)) {
            return true;
        }
    }
    return false;
}

bool field_is_hop_by_hop(struct field field, const char *connection) {
    static const char *const always[] = {
        "Connection",
        "Keep-Alive",
        "Proxy-Authenticate",
        "Proxy-Authorization",
        "Proxy-Connection",
        "TE",
        "Trailer",
        "Transfer-Encoding",
        "Upgrade",
    };
    for (size_t i = 0; i < COUNT_OF(always); i++) {
        if (field_is(field, always[i])) {
            return true;
        }
    }
    return http_list_has(connection, field.name);
}

void field_write(struct buffer *out, const char *name, const char *value) {
    buffer_append(out, slice_of(name));
    buffer_append(out, SLICE(": "));
    buffer_append(out, slice_of(value));
    buffer_append(out, SLICE("\r\n"));
}

void fields_write_framing(struct buffer *out, bool is_chunked, int64_t length) {
    if (is_chunked) {
        field_write(out, "Transfer-Encoding", "chunked");
    } else if (length != LENGTH_UNKNOWN) {
        char digits[24];
        snprintf(digits, sizeof digits, "%" PRId64, length);
        field_write(out, "Content-Length", digits);
    }
}

bool http_is_token_character(char c) {
    bool is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
    return is_letter || (c >= '0' && c <= '9') || (c && strchr("-!#$%&'*+.^_`|~", c));
}

bool http_is_token(struct slice text) {
    for (size_t i = 0; i < text.size; i++) {
        if (!http_is_token_character(text.data[i])) {
            return false;
        }
    }
    return text.size > 0;
}

bool http_list_has(const char *list, const char *item) {
    for (struct slice rest = slice_of(list); rest.data;) {
        if (slice_is_nocase(slice_trim(slice_split(&rest, ',')), item)) {
            return true;
        }
    }
    return false;
}

int64_t http_parse_length(const char *text) {
    enum { DIGITS_THAT_FIT = 18 };
    size_t digits = strspn(text, "0123456789");
    return digits && digits <= DIGITS_THAT_FIT && !text[digits] ? strtoll(text, NULL, 10) : -1;
}
