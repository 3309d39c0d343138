/* The demo's agent: an HTTP server that plays DEMO_RUNS. */
#pragma once

#include "proxy/cmd/serve/listener.h"

struct demo_agent {
    int stop_fd;              /* set by the caller; see pause.h */
    struct listener listener; /* set by demo_agent_start(); the daemon closes its socket */
    struct MHD_Daemon *daemon;
};

/* Serves on threads of its own. `agent` must stay in place until demo_agent_stop(). Returns why it
 * failed, or NULL. */
const char *demo_agent_start(struct demo_agent *agent, const struct address *address);
void demo_agent_stop(struct demo_agent *agent);
