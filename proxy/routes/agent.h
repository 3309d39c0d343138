/* Where a route's requests go. */
#pragma once

#include "config/settings.h"
#include "proxy/http/origin.h"

struct agent {
    struct origin origin;
    const char *ca_file; /* NULL for the system's certificates; borrowed from the settings */
    bool rewrites_host;
    char *name;           /* the URL with its path: routes with equal names have one agent */
    char *connection_key; /* agents with equal keys can use each other's connections */
};

/* Checks the upstream and the CA file of each named route. On failure, `error` says why. */
bool agents_check_routes(const struct settings *settings, char error[SETTINGS_ERROR_BYTES]);
/* The same for the global ones. */
bool agents_check_global(const struct settings *settings, char error[SETTINGS_ERROR_BYTES]);

/* Takes what `overrides` sets, if it is not NULL, and the rest from `global`. Both have been
 * checked, and outlive the agent. False when out of memory. Call agent_fini() either way. */
bool agent_init(struct agent *agent, const struct settings *global,
                const struct settings *overrides);
/* Accepts an agent that is all zeroes. */
void agent_fini(struct agent *agent);
