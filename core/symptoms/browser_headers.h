/* The headers of one exchange that tell whether a browser lets a page through. */
#pragma once

#include "core/findings/context.h"

enum browser_header {
    HEADER_ORIGIN,
    HEADER_HOST,
    HEADER_FORWARDED_HOST,
    HEADER_FETCH_SITE,
    HEADER_FETCH_MODE,
    HEADER_USER_AGENT,
    HEADER_ASKED_METHOD,
    HEADER_ASKED_HEADERS,
    HEADER_COOKIE, /* of these five, only the presence is kept */
    HEADER_FORWARDED,
    HEADER_FORWARDED_FOR,
    HEADER_REAL_IP,
    HEADER_VIA,
    HEADER_ALLOW_ORIGIN, /* the response's, from here on */
    HEADER_ALLOW_CREDENTIALS,
    HEADER_ALLOW_METHODS,
    HEADER_ALLOW_HEADERS,
    HEADER_COUNT,
};

/* Zeroed, it is empty. It owns the values until browser_headers_fini(). */
struct browser_headers {
    struct buffer *values; /* HEADER_COUNT of them, or NULL before the first */
    unsigned present;      /* a bit for each header */
    size_t charged_bytes;
    bool is_incomplete; /* some header could not be kept */
};

/* Ignores a header that is none of the above. The values of a repeated one are joined by commas. */
void browser_headers_add(struct browser_headers *headers, struct context *ctx, bool is_of_response,
                         const char *name, const char *value);
void browser_headers_fini(struct browser_headers *headers, struct context *ctx);

static inline bool has_header(const struct browser_headers *headers, enum browser_header header) {
    return headers->present >> header & 1;
}

/* Absent if the header is. */
static inline struct slice header_value(const struct browser_headers *headers,
                                        enum browser_header header) {
    return has_header(headers, header) ? buffer_slice(&headers->values[header]) : NO_SLICE;
}
