/* The admin port. It has threads of its own, so that no scrape can delay a stream. */
#pragma once

#include "proxy/admin/access.h"
#include "proxy/observe/sinks.h"

#include <stdatomic.h>

struct admin {
    const struct sinks *sinks;
    const struct settings *settings;
    const struct admin_access *access;
    struct router *router;
    atomic_bool is_ready;
    atomic_size_t unsent_bytes; /* of large answers */
    struct admin_port *port;
    struct query_thread *query_thread;
};

/* `admin` has its first four members, which outlive it, as the listening socket does. Stop it
 * whatever the result. */
bool admin_start(struct admin *admin, int listener);
/* Does nothing unless admin_start() was called. */
void admin_stop(struct admin *admin);
