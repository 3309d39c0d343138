/* How a connection comes to libmicrohttpd. A request head first waits in the socket until it is
 * whole. Its preview then tells which daemon has the memory for it, and what to refuse. A pipelined
 * head cannot be made to wait, and has a preview only if it arrived with the request before it. */
#pragma once

#include "proxy/observe/sinks.h"
#include "proxy/relay/client.h"

struct admission {
    struct clients clients;
    struct daemons daemons;
    size_t max_head_bytes;
    const struct sinks *sinks;
    struct client *adopted;  /* the one being added to a daemon, for admission_claim() */
    struct task_list served; /* the `admit` of clients whose request has completed in this run */
    char *preview_space;     /* of head_allowance() bytes */
};

/* The caller has filled in the first four members, and zeroed the rest. */
bool admission_init(struct admission *admission);
/* No client may be left. The loop must run once more to let go of the handles. */
void admission_close(struct admission *admission);

/* These own a socket that was just accepted. The second answers 503 without reading a request. */
void admission_accept(struct admission *admission, int socket, const union client_address *address,
                      bool is_over_limit);
void admission_reject(struct admission *admission, int socket);

/* For libmicrohttpd's callbacks. */

/* The client that a new connection belongs to. */
struct client *admission_claim(struct admission *admission, struct MHD_Connection *connection);
/* libmicrohttpd has read the first line of a request. */
void admission_note_begun(struct client *client);
/* Its request has completed, and another may follow. */
void admission_note_served(struct admission *admission, struct client *client);
/* A daemon's run has ended: makes the clients that it served wait for their next head. */
void admission_after_run(struct admission *admission);
