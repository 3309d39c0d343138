/* The admin port. It has a thread of its own, so that no scrape can delay a stream. */
#pragma once

#include "proxy/observe/sinks.h"

#include <stdatomic.h>

struct admin {
    const struct sinks *sinks;
    const struct settings *settings;
    atomic_bool is_ready;
    struct admin_port *port;
};

/* `admin` has all that it points to, which outlives it, as the listening socket does. */
bool admin_start(struct admin *admin, int listener);
/* Does nothing unless it was started. */
void admin_stop(struct admin *admin);
