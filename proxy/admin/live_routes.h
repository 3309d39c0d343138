/* What the admin port serves of the live page: its files, and the history as JSON. */
#pragma once

#include <microhttpd.h>
#include <stdio.h>

struct sinks;

/* The page runs its own scripts and styles, talks to its own origin, and can do nothing else. */
#define LIVE_SECURITY_POLICY                                                                       \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "                    \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "            \
    "require-trusted-types-for 'script'; trusted-types 'none'"

/* NULL if the path is not one of these routes. */
const char *live_route_type(const char *path);
/* Writes the body for a path that has a type, and returns the status. */
unsigned live_route_print(const struct sinks *sinks, const char *path,
                          struct MHD_Connection *connection, FILE *out);
