/* JSON Pointers (RFC 6901): checking them, and building the ones that findings carry. */
#pragma once

#include "core/base/slice.h"

/* Whether some '~' is neither "~0" nor "~1". */
bool pointer_has_stray_tilde(struct slice text);
bool pointer_is_valid(struct slice text);

/* Writes a step without its escapes to `out`, which has room for it and may be the step itself. */
struct slice pointer_unescape(struct slice step, char *out);

enum { POINTER_CAPACITY = 256 };

/* NUL-terminated valid UTF-8. A step that does not fit is cut short. Zeroed, it is the root. */
struct pointer {
    size_t size;
    char text[POINTER_CAPACITY];
};

/* `steps` is a pointer itself, so it is already escaped. */
void pointer_append(struct pointer *pointer, struct slice steps);

/* Each returns the size before, for pointer_back(). */
size_t pointer_push_key(struct pointer *pointer, struct slice key);
size_t pointer_push_index(struct pointer *pointer, size_t index);
void pointer_back(struct pointer *pointer, size_t size);

/* For pointers made of our own words and numbers. */
struct pointer pointer_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
