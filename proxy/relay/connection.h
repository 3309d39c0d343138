/* A connection to an agent, plain or TLS. Bytes move only when its owner asks, so holding the agent
 * back is simply not reading. No call blocks. */
#pragma once

#include "proxy/relay/connector.h"

enum connection_stage {
    CONNECTION_OPENING,
    CONNECTION_UNOPENED, /* it failed to open; `link` or `error` says why */
    CONNECTION_OPEN,
    CONNECTION_ENDED,  /* the agent closed it in good order */
    CONNECTION_BROKEN, /* `error` says how, or else the link does */
};

struct connection {
    struct tasks *tasks;
    struct task *owner; /* scheduled when it has opened or failed to, and on each watched event */
    enum connection_stage stage;
    int socket;
    bool is_readable;
    bool is_tls;
    int watched_events;
    int error;         /* an errno, or 0 */
    struct link *link; /* NULL once a plain connection is open */
    char *retry_block; /* a TLS write that has to be repeated */
    size_t retry_size;
    uv_poll_t poll;

    /* For the pool. */
    struct destination *destination;
    agui_time idle_until;
    struct task on_idle_event;
    TAILQ_ENTRY(connection) idle_entry;
};

/* Either way, what was written is still sent, and the agent then reads a proper end. */
enum close_mode {
    CLOSE_AND_RESET, /* a reset after the agent has acknowledged the close frees the port */
    CLOSE_PLAINLY,   /* the port stays taken for a minute, but no system drops unread bytes */
};

/* Begins to open it. The arguments must outlive it. NULL when out of memory. */
struct connection *connection_new(struct tasks *tasks, struct connector *connector,
                                  struct task *owner);
/* The socket closes now. The memory goes on the loop's next turn. */
void connection_close(struct connection *connection, enum close_mode mode);

/* Moves on from CONNECTION_OPENING if libcurl is done. */
void connection_finish_opening(struct connection *connection);

/* The rest is for CONNECTION_OPEN. */

/* `events` are UV_READABLE and UV_WRITABLE. */
void connection_watch(struct connection *connection, int events);
/* Returns how many bytes it read, which may be the last. */
size_t connection_read(struct connection *connection, char *out, size_t room);
/* Returns how many bytes it wrote, or -1 if it never will again; there may still be some to read.
 * The next call must begin with the bytes that were left. */
ssize_t connection_write(struct connection *connection, struct slice bytes);
