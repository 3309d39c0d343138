/* The agent's response head, gathered line by line. */
#pragma once

#include "core/http/body_framing.h"
#include "core/http/fields.h"

enum { STATUS_SWITCHING_PROTOCOLS = 101, STATUS_FIRST_ERROR = 400 };

#define RESPONSE_HEAD_TOO_LARGE "its head is too large; see --max-head-bytes"

struct response_head {
    bool is_complete;            /* the final head has ended; interim heads are dropped */
    struct body_framing framing; /* of the body that follows, if any does */
    int status;
    int64_t content_length; /* or LENGTH_UNKNOWN */
    struct fields fields;
    bool has_body;
    bool keeps_connection; /* the agent would take another request on it */

    /* Set by the owner. */
    bool answers_head_request;
    size_t max_bytes;

    size_t bytes; /* at least as many as its fields take when written again */
};

/* Takes one line with its line end, until the head is complete.
 * Returns what is wrong with the head, or NULL. */
const char *response_head_add_line(struct response_head *head, struct slice line);

/* Takes bytes of HTTP/1 off the front of `bytes`, cut anywhere, until the head is complete. The
 * start of an unfinished line waits in `line`. Returns what is wrong with the head, or NULL. */
const char *response_head_take(struct response_head *head, struct buffer *line,
                               struct slice *bytes);
