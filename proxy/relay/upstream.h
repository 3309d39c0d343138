/* One request to the agent and its response, in HTTP/1.1 over a connection from the pool. The
 * connection schedules the owner, which then takes a turn: write, receive, watch. */
#pragma once

#include "core/http/response_head.h"
#include "proxy/http/chunk.h"
#include "proxy/relay/byte_queue.h"
#include "proxy/relay/pool.h"
#include "proxy/relay/request.h"

/* The most that one stream reads before the others get their turn. */
enum { TURN_BYTES = 64 * 1024 };

/* The buffer for reads from agents. One serves a whole loop, since nothing stays in it after a
 * turn. Its margins let chunk_around() frame a payload in place. */
struct read_space {
    char bytes[CHUNK_LINE_BYTES + TURN_BYTES + CHUNK_END_BYTES];
};

enum request_kind {
    REQUEST_PLAIN,
    REQUEST_CHUNKED,
    REQUEST_UPGRADE,
    REQUEST_REPEATABLE, /* only these use the pool, whose connections may turn out to be dead */
};

enum upload_stage {
    UPLOAD_ABANDONED, /* no agent takes it, so the rest is discarded */
    UPLOAD_OPEN,
    UPLOAD_CLOSED, /* nothing will be added */
};

struct upstream {
    struct connection *connection; /* NULL once closed */
    struct byte_queue upload;      /* the head first, as it goes on the wire */
    enum upload_stage upload_stage;
    enum request_kind kind;
    bool lacks_memory;
    struct response_head head;
    const char *head_fault;
    struct buffer line;          /* the start of a line of the head */
    struct buffer retry_request; /* the request, while a reused connection has yet to answer it */
};

struct upstream_plan {
    const struct agent *agent;
    const struct request *request;
    struct forwarding forwarding;
    size_t max_head_bytes; /* of the response */
};

/* The plan is not kept. False when out of memory or descriptors. Call upstream_close() whatever the
 * result. */
bool upstream_open(struct upstream *upstream, struct pool *pool, struct task *owner,
                   const struct upstream_plan *plan);
/* Gives the connection back. Safe to repeat, and on a zeroed struct. */
void upstream_close(struct upstream *upstream);

/* These add to the request's body, and end it. The owner must take a turn afterwards. They return
 * false when out of memory. */
bool upstream_send(struct upstream *upstream, struct slice bytes);
bool upstream_close_upload(struct upstream *upstream);

/* Whether all that was given to it has left, or never will. */
static inline bool upstream_has_sent_all(const struct upstream *upstream) {
    return byte_queue_size(&upstream->upload) == 0;
}

/* Writes what the connection now takes. */
void upstream_write(struct upstream *upstream);
/* Reads once, at most `room` bytes, and returns the payload among them, which may be none. */
struct slice upstream_receive(struct upstream *upstream, struct read_space *space, size_t room);
void upstream_watch(struct upstream *upstream, bool is_reading);

enum upstream_state { UPSTREAM_OPEN, UPSTREAM_COMPLETE, UPSTREAM_FAILED };

enum upstream_state upstream_state(const struct upstream *upstream);
