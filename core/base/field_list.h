/* The header fields of a request or a response, in order. Names compare without case. */
#pragma once

#include "core/base/buffer.h"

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

/* A list to read, on the `bytes` of another, which it borrows. */
static inline struct fields fields_in(struct slice bytes) {
    return (struct fields){{.data = (char *)bytes.data, .size = bytes.size}};
}

void fields_fini(struct fields *fields);

/* Neither part may hold NUL. The value is trimmed. */
bool fields_add(struct fields *fields, struct slice name, struct slice value);
/* Adds a folded line to the last value. False if there is none. */
bool fields_unfold(struct fields *fields, struct slice line);

/* Steps a cursor that starts as {0}. False past the end. */
bool fields_next(const struct fields *fields, struct field *cursor);

/* The first value, or NULL. */
const char *fields_get(const struct fields *fields, const char *name);

/* All values of one name, joined by commas. Only a repeated name takes memory. */
struct field_value {
    const char *text; /* NULL if absent; valid until the next change to its fields */
    char *joined;     /* for the caller to free */
    bool is_partial;  /* out of memory, so `text` is only the first value */
};

struct field_value fields_value(const struct fields *fields, const char *name);

bool field_is(struct field field, const char *name);
