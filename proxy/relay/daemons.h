/* libmicrohttpd on a libuv loop, as many small daemons, for two reasons. It walks all of a daemon's
 * suspended connections to resume one, and most are suspended most of the time. And it gives all
 * connections of a daemon the same memory, though few need much. */
#pragma once

#include "proxy/relay/tasks.h"

#include <microhttpd.h>
#include <stdbool.h>

enum { CONNECTIONS_PER_DAEMON = 128 };

struct daemon;

/* `user` is the first argument of each. */
struct daemon_callbacks {
    MHD_NotifyConnectionCallback on_connection;
    void *(*on_target)(void *user, const char *target, struct MHD_Connection *connection);
    MHD_AccessHandlerCallback on_request;
    MHD_RequestCompletedCallback on_completed;
    void (*after_run)(void *user);
    void *user;
};

/* Fill in the first two members and zero the rest. */
struct daemons {
    struct tasks *tasks;
    struct daemon_callbacks callbacks;
    LIST_HEAD(, daemon) all;
};

/* One with room for a connection that needs `memory`, started if need be. NULL on failure. */
struct daemon *daemons_get(struct daemons *daemons, size_t memory);
/* Gives their descriptors back, but keeps one for the next ordinary request. */
void daemons_stop_empty(struct daemons *daemons);
/* No connection may be left. The loop must run once more to let go of the handles. */
void daemons_close(struct daemons *daemons);

/* The memory that each of its connections has. */
size_t daemon_memory(const struct daemon *daemon);
/* Takes the socket, and closes it on failure. */
bool daemon_adopt(struct daemon *daemon, int socket, const struct sockaddr *peer, socklen_t size);
/* Needed after a resume, which wakes nothing by itself. */
void daemon_schedule(struct daemon *daemon);
/* Not from a callback of libmicrohttpd. */
void daemon_run(struct daemon *daemon);
