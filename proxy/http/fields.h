/* The header fields of a request or a response, in order. Names compare without case. */
#pragma once

#include "core/base/buffer.h"

#include <stdint.h>

enum { LENGTH_UNKNOWN = -1 };

/* Start from fields_with_limit(). A failed change shows in `bytes.status`. */
struct fields {
    struct buffer bytes; /* name NUL value NUL, repeated */
};

/* Valid until the next change to its fields. */
struct field {
    const char *name;
    const char *value;
};

static inline struct fields fields_with_limit(size_t bytes) {
    return (struct fields){buffer_with_limit(bytes)};
}

void fields_fini(struct fields *fields);

/* Neither part may hold NUL. The value is trimmed. */
bool fields_add(struct fields *fields, struct slice name, struct slice value);
/* Adds a folded line to the last value. False if there is none. */
bool fields_unfold(struct fields *fields, struct slice line);

/* Steps a cursor that starts as {0}. False past the end. */
bool fields_next(const struct fields *fields, struct field *cursor);

size_t fields_count(const struct fields *fields, const char *name);
/* The first value, or NULL. */
const char *fields_get(const struct fields *fields, const char *name);

/* Whether the comma-separated values of the name hold `item`. */
bool fields_list_has(const struct fields *fields, const char *name, const char *item);

/* All values of one name, joined by commas. Only a repeated name takes memory. */
struct field_value {
    const char *text; /* NULL if absent; valid until the next change to its fields */
    char *joined;     /* for the caller to free */
    bool is_partial;  /* out of memory, so `text` is only the first value */
};

struct field_value fields_value(const struct fields *fields, const char *name);

bool field_is(struct field field, const char *name);
/* `connection` is the joined Connection field of the same message, or NULL. */
bool field_is_hop_by_hop(struct field field, const char *connection);

/* These append lines of a head. A failure shows in the buffer's status. */
void field_write(struct buffer *out, const char *name, const char *value);
/* Nothing for a body that is not chunked and has LENGTH_UNKNOWN. */
void fields_write_framing(struct buffer *out, bool is_chunked, int64_t length);

/* RFC 9110, section 5.6.2. */
bool http_is_token_character(char c);
bool http_is_token(struct slice text);
/* Whether a comma-separated list, which may be NULL, holds `item`. */
bool http_list_has(const char *list, const char *item);
/* The value of a Content-Length, or -1 if it is not one. */
int64_t http_parse_length(const char *text);
