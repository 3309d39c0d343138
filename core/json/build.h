/* Builds jansson values in chains. Each function returns a new reference, or NULL when out of
 * memory, and passes a NULL on, so only the end of a chain needs checking. */
#pragma once

#include "core/base/buffer.h"

#include <jansson.h>

/* A string of any bytes, with U+FFFD for NUL and for those that are not UTF-8. */
json_t *bytes_to_json(struct slice bytes);
json_t *text_to_json(const char *text);

/* These steal both values, and return the first. */
json_t *array_with(json_t *array, json_t *item);
json_t *object_with(json_t *object, const char *key, json_t *value);

/* Steals the value, and appends its text by jansson's `flags`. A failure shows in the status. */
void append_json(struct buffer *out, json_t *value, size_t flags);
