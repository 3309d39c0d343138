/* The agent's response head, on its way to a client. */
#pragma once

#include "core/http/response_head.h"

/* Whether a field goes on as it is. `connection` is the head's joined Connection, or NULL. */
bool response_field_passes(struct field field, const char *connection);

/* Appends a complete head as the last on its connection. False when out of memory. */
bool response_head_write(const struct response_head *head, bool is_chunked, bool needs_date,
                         struct buffer *out);
