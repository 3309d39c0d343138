/* One process plays both ends of every stream, so one clock times an event's way through. */
#pragma once

#include "script.h"
#include "system.h"
#include "tls.h"

struct load;

/* The first member of whatever epoll watches. */
struct endpoint {
    int fd;
    uint32_t watched;
    void (*on_ready)(struct load *load, struct endpoint *endpoint);
};

struct agent_side {
    struct endpoint endpoint;
    SSL *tls; /* or NULL */
    bool has_head;
    size_t stream;
    size_t request_bytes;
    size_t events_due;
    size_t wire_sent;
};

struct client_side {
    struct endpoint endpoint;
    struct agent_side *agent; /* once the request has reached it */
    size_t request_sent;
    bool has_head;
    enum { CHUNK_SIZE, CHUNK_DATA, CHUNK_END, LAST_CHUNK_END, BODY_DONE } chunk_state;
    size_t chunk_left;
    size_t body_bytes;
    size_t events;
};

struct load {
    struct script script;
    int epoll;
    SSL_CTX *agent_tls; /* NULL for plain HTTP */
    size_t stream_count;
    size_t brief_count;          /* further streams, which open and end among the paced events */
    struct client_side *clients; /* by stream */
    struct agent_side *agents;   /* in the order of their connections */
    size_t agent_count;
    size_t events_received;
    size_t streams_done;
    /* By stream, then event: when it was sent, and once received its delay. NULL if unpaced. */
    int64_t *timings_ns;
};

static inline size_t load_all_streams(const struct load *load) {
    return load->stream_count + load->brief_count;
}

/* Sets the epoll events of an endpoint; 0 for none. */
void load_watch(struct load *load, struct endpoint *endpoint, uint32_t events);

/* Accepts the proxy's connections. Each gets its first event as soon as its request is whole, and a
 * brief stream all of them. */
void agent_accept(struct load *load, struct endpoint *listener);

/* Sends a stream's events up to number `events_due`, as fast as the proxy takes them. */
void agent_release(struct load *load, size_t stream, size_t events_due);

/* Sends a stream's request, and compares every byte of the response body with the script. */
void client_open(struct load *load, size_t stream, uint16_t proxy_port);
