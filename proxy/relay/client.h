/* A client's connection. libmicrohttpd reads the requests, but neither times out a trickling one
 * nor sees a suspended connection close, so both are done here. */
#pragma once

#include "core/http/fields.h"
#include "proxy/relay/byte_queue.h"
#include "proxy/relay/daemons.h"
#include "proxy/relay/head_preview.h"
#include "proxy/system/clock.h"

#include <netinet/in.h>
#include <stdatomic.h>

/* The connections of one loop. */
struct clients {
    struct tasks *tasks;
    agui_time timeout;
    size_t count;
    atomic_size_t *total;         /* of all loops */
    TAILQ_HEAD(, client) awaited; /* those whose input can time out, by deadline */
};

union client_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* Whether libmicrohttpd may work on the connection. */
enum client_stage {
    CLIENT_NEW, /* it has no daemon, until its first head has been previewed */
    CLIENT_ACTIVE,
    CLIENT_SUSPENDED, /* within a request, until its exchange has more for libmicrohttpd */
    CLIENT_IDLE,      /* suspended between requests, until the next head has been previewed */
};

/* How far the proxy has gone in closing it. It only moves down this list. */
enum client_ending {
    CLIENT_OPEN,
    CLIENT_LINGERING, /* see client_linger() */
    CLIENT_CLOSING,   /* libmicrohttpd is ending it */
    CLIENT_CUT,       /* its socket has been shut down */
};

struct client {
    int socket;
    enum client_stage stage;
    enum client_ending ending;
    bool has_left;
    bool has_timed_out;
    bool is_over_limit; /* its requests get 503 */
    int watched_events;
    int idle_events;    /* watched besides those that the exchange asks for */
    struct task *owner; /* of the open exchange, or NULL; scheduled on each watched event */

    struct clients *clients;
    struct daemon *daemon; /* NULL, like the next, while CLIENT_NEW */
    struct MHD_Connection *connection;
    agui_time deadline; /* 0 unless input is awaited */
    TAILQ_ENTRY(client) entry;
    struct task resume;
    uv_poll_t poll;

    struct task admit;           /* while it awaits a head: runs on input, a close or a timeout */
    struct head_preview head;    /* of the current request */
    size_t waiting_bytes;        /* in the socket at the last preview, if the head was not whole */
    unsigned previews;           /* of that head so far */
    struct byte_queue pipelined; /* what followed its request in the same preview */
    size_t added_fields;         /* by mhd_trim_fields() */
    uint64_t request_bytes;      /* a lower bound for its requests so far, the current one too */
    union client_address address;
};

void clients_init(struct clients *clients, struct tasks *tasks, agui_time timeout,
                  atomic_size_t *total);
/* Cuts those whose input is overdue. Like the next, not from a callback of libmicrohttpd. */
void clients_expire(struct clients *clients, agui_time now);
/* Cuts those that have no open exchange. `spares_half_heads` keeps any that have begun a head. */
void clients_cut_idle(struct clients *clients, bool spares_half_heads);

/* The caller fills in `admit`. NULL on failure; the socket then stays the caller's. */
struct client *client_new(struct clients *clients, int socket, const union client_address *address);
/* Call it before closing the socket, which it leaves open. It is freed on the loop's next turn. */
void client_close(struct client *client);
bool client_is_closed(const struct client *client);

static inline bool client_awaits_head(const struct client *client) {
    return client->stage == CLIENT_NEW || client->stage == CLIENT_IDLE;
}

static inline bool client_is_suspended(const struct client *client) {
    return client->stage == CLIENT_SUSPENDED || client->stage == CLIENT_IDLE;
}

/* Starts the timeout afresh, or stops it. */
void client_await_input(struct client *client, bool is_awaited);
/* `events` are libuv's. UV_DISCONNECT, or an error on the socket, sets `has_left`. */
void client_watch(struct client *client, int events);

/* Only from libmicrohttpd's handler or reader for this connection. */
void client_suspend(struct client *client);
/* Makes it CLIENT_IDLE. Only just after the run that completed the first. */
void client_suspend_idle(struct client *client);
/* Does nothing unless it is suspended. */
void client_resume(struct client *client);
/* The same, but events of other streams may go first. */
void client_resume_low_priority(struct client *client);
/* Ends the connection. libmicrohttpd then completes the request, if any, and closes it. */
void client_cut(struct client *client);
/* As mhd_hasten_close(). */
void client_hasten_close(struct client *client);

/* Whether libmicrohttpd may hold bytes beyond the requests that it has handed over. */
bool client_may_have_read_ahead(const struct client *client);
/* For a connection that is to close: discards its input, and returns whether the close must wait.
 * More input would draw a reset, which drops what has yet to reach the client. */
bool client_linger(struct client *client);

/* Of the current request. Returns why they may not be the fields that the client meant, or NULL. */
const char *client_copy_fields(const struct client *client, struct fields *fields);
void client_print_address(const struct client *client, char text[INET6_ADDRSTRLEN]);
