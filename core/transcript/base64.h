/* Base64 with padding (RFC 4648, section 4). Among C libraries, only some have it. */
#pragma once

#include "core/json/jvalue.h"

#include <jansson.h>

/* Appends what `text` stands for, passing over white space. False if it is not base64, or `bytes`
 * has no room. */
bool base64_decode(struct slice text, struct buffer *bytes);

/* Replaces `bytes` by what a JSON string holds in base64. False, with no bytes, if it is no such
 * string or memory runs out. */
bool base64_decode_string(struct jvalue string, struct buffer *bytes);

/* A new JSON string; NULL when out of memory. */
json_t *base64_encode_string(struct slice bytes);
