/* What HTTP says of header fields: lists, tokens, and those that concern one hop. */
#pragma once

#include "core/base/field_list.h"

enum { LENGTH_UNKNOWN = -1 };

size_t fields_count(const struct fields *fields, const char *name);

/* Whether the comma-separated values of the name hold `item`. */
bool fields_list_has(const struct fields *fields, const char *name, const char *item);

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
