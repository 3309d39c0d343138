/* A first look at the raw bytes of a request head, before libmicrohttpd parses them. Its versions
 * differ in what they repair without a trace, and each needs memory set aside beforehand. */
#pragma once

#include "core/base/slice.h"

/* Headers and cookies in one request. Each takes memory of its own, however short it is. */
enum { MAX_HEAD_ITEMS = 2000 };

enum head_extent {
    HEAD_UNSEEN, /* no byte but blank lines */
    HEAD_IN_FIRST_LINE,
    HEAD_IN_FIELDS,
    HEAD_WHOLE,
};

/* Zeroed, it says that nothing is known. It keeps no pointer into the bytes. */
struct head_preview {
    enum head_extent extent;
    size_t size; /* of the head, as far as it goes */
    size_t cookie_bytes;
    size_t items;
    int64_t body_size; /* LENGTH_UNKNOWN if a coding frames it */
    bool offers_upgrade;
    bool lacks_body;   /* some of it has yet to come */
    bool is_followed;  /* the bytes go on past the request's end */
    const char *fault; /* why parsers could disagree on it, as a static sentence, or NULL */

    /* Those of Content-Length, Transfer-Encoding and Expect that end in white space, without it. */
    size_t padded_count;
    struct padded_field {
        const char *name;
        char value[24];
    } padded[2];
};

struct head_preview head_preview_of(struct slice bytes);

/* The most that a head may take of a connection's memory, with its cookies counted twice. So no
 * head of `max_head_bytes` goes past it. */
static inline size_t head_allowance(size_t max_head_bytes) {
    return 2 * max_head_bytes + 8192;
}

static inline bool head_is_too_large(const struct head_preview *head, size_t max_head_bytes) {
    return head->size + head->cookie_bytes >= head_allowance(max_head_bytes) ||
           head->items > MAX_HEAD_ITEMS;
}
