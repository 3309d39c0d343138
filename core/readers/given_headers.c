#include "core/readers/given_headers.h"

#include "core/host/messages.h"

int given_headers_check(const struct core_settings *settings) {
    const struct text_list *headers = &settings->headers;
    for (size_t i = 0; i < headers->count; i++) {
        struct slice value = slice_of(headers->items[i]);
        struct slice name = slice_trim(slice_split(&value, ':'));
        /* The text is not quoted, since it is likely to hold a credential. */
        if (!value.data || !http_is_token(name) || strpbrk(headers->items[i], "\r\n")) {
            return host_fail(settings->host,
                             "--header: number %zu is not \"Name: value\" on one line", i + 1);
        }
    }
    return 0;
}

struct slice given_header(const struct text_list *headers, const char *name) {
    for (size_t i = 0; i < headers->count; i++) {
        struct slice value = slice_of(headers->items[i]);
        if (slice_is_nocase(slice_trim(slice_split(&value, ':')), name)) {
            return slice_trim(value);
        }
    }
    return NO_SLICE;
}

void add_default_header(struct fields *fields, const char *name, const char *value) {
    if (!fields_get(fields, name)) {
        fields_add(fields, slice_of(name), slice_of(value));
    }
}

void given_headers_add(struct fields *fields, const struct text_list *headers, const char *accept) {
    for (size_t i = 0; i < headers->count; i++) {
        struct slice value = slice_of(headers->items[i]);
        struct slice name = slice_trim(slice_split(&value, ':'));
        fields_add(fields, name, value);
    }
    add_default_header(fields, "Content-Type", "application/json");
    add_default_header(fields, "Accept", accept);
}
