/* Finds the route of each new exchange. The routes can be replaced while exchanges are open: each
 * holds on to the set that it began with, and needs no lock until it ends. */
#pragma once

#include "config/settings.h"
#include "proxy/record/labels.h"
#include "proxy/routes/agent.h"

#include <pthread.h>
#include <stdatomic.h>

/* A named route, or the one for all other paths. It never changes. */
struct route {
    struct route_set *set;
    const char *name; /* NULL for the other paths; borrowed from the settings */
    bool is_off;
    size_t label; /* of a named route; 0 if none was left */
    struct agent agent;
    agui_config *config;
    struct catalog_list catalogs; /* those of `config`; borrowed from the settings */
    char *description;            /* of `config`, in JSON, for captures */
};

struct router {
    const struct settings *running; /* those of the start, whose global upstream stays */
    pthread_mutex_t lock;
    struct route_set *current;
    _Atomic agui_time shortest_window; /* of any route so far, since old ones may still be in use */
    struct labels labels;
};

/* `router` is zeroed, and borrows the settings. Call router_fini() whatever the result. */
bool router_init(struct router *router, const struct settings *settings);
/* Accepts a router that is all zeroes. */
void router_fini(struct router *router);

/* Takes `settings`, from malloc(), if it succeeds. One thread at a time may call it. */
bool router_replace(struct router *router, struct settings *settings);

/* For any thread. Never NULL; pair it with route_release(). */
const struct route *router_acquire(struct router *router, const char *path);
/* Whether some other route of its set has another agent. */
bool route_has_other_agents(const struct route *route);
void route_release(const struct route *route);
