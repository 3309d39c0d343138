/* The upstream URL, taken apart once. libcurl is given the origin and the target separately, so
 * that no target can change where a request goes. */
#pragma once

#include <stdbool.h>

struct origin {
    bool is_tls;
    char *url;  /* scheme, host and port */
    char *host; /* for a Host header: with the port, unless that is the scheme's own */
    char *path; /* as configured; "/" if there was none */
};

/* Returns what is wrong with `text`, without quoting it, or NULL. Call origin_fini() either way. */
const char *origin_init(struct origin *origin, const char *text);
void origin_fini(struct origin *origin);

/* The target to send for a client's: the origin's path and then the client's, except that "/"
 * stands for the configured URL itself. The caller frees it. NULL when out of memory. */
char *origin_target(const struct origin *origin, const char *client_target);
