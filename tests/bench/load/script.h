/* The request and the response that every stream of a load exchanges. */
#pragma once

#include "core/base/buffer.h"

enum { MAX_MARKS = 8 };

/* One copy serves all streams. Each "########" in it stands for the stream's number, so that
 * threads and runs differ, and is filled in before every use. */
struct text {
    struct buffer bytes;
    size_t marks[MAX_MARKS];
    size_t mark_count;
};

struct event_end {
    size_t in_body;
    size_t in_wire;
};

struct script {
    struct text request; /* with its head */
    size_t request_body_bytes;
    struct text body;
    struct text wire; /* the response as the agent sends it: a head, then a chunk for each event */
    struct event_end *ends;
    size_t event_count;
};

/* `response_path` holds an SSE body of at least three events. */
void script_load(struct script *script, const char *request_path, const char *response_path);
void script_fini(struct script *script);

/* Valid until the text is used for another stream. */
struct slice text_for_stream(struct text *text, size_t stream);
