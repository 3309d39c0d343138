/* Finds the payload and the end of a response body (RFC 9112, sections 6 and 7). It may be fed
 * pieces that are cut anywhere, and keeps none of their bytes. */
#pragma once

#include "core/base/slice.h"

enum body_state {
    BODY_UNTIL_CLOSE,
    BODY_IN_COUNTED,
    BODY_AT_CHUNK,
    BODY_IN_CHUNK_SIZE,
    BODY_BEFORE_EXTENSION, /* after white space, which only a ; may follow */
    BODY_IN_CHUNK_EXTENSION,
    BODY_IN_CHUNK_DATA,
    BODY_AFTER_CHUNK_DATA,
    BODY_AT_TRAILER,
    BODY_IN_TRAILER_NAME,
    BODY_IN_TRAILER_VALUE,
    BODY_AFTER_CR,
    BODY_ENDED,
    BODY_MALFORMED,
};

/* Zeroed, it is a body that lasts until the connection closes. */
struct body_framing {
    enum body_state state;
    enum body_state after_line; /* the state that follows BODY_AFTER_CR */
    bool has_surplus;           /* bytes came after the end */
    uint64_t left;              /* of the body or the chunk */
};

static inline struct body_framing body_framing_counted(uint64_t length) {
    return (struct body_framing){.state = length ? BODY_IN_COUNTED : BODY_ENDED, .left = length};
}

static inline struct body_framing body_framing_chunked(void) {
    return (struct body_framing){.state = BODY_AT_CHUNK};
}

/* Returns the payload among `bytes`, moved together within them. What follows the end or a fault
 * is ignored. */
struct slice body_framing_strip(struct body_framing *framing, char *bytes, size_t size);
