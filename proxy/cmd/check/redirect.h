/* Where 307 and 308 lead a request. libcurl would follow other statuses too, and pass on every
 * header but Authorization and Cookie. */
#pragma once

#include <stdbool.h>

/* Zeroed, it has followed none. */
struct redirects {
    char *url; /* the latest, or NULL; owned */
    unsigned count;
    bool has_left_origin; /* some URL had another scheme, host or port than the first */
};

/* The other redirects turn a POST into a GET. */
static inline bool status_keeps_request(int status) {
    return status == 307 || status == 308;
}

/* Goes on from the URL `from` to `location`, which may be NULL. The user and password of `from`
 * stay within its origin, and those of `location` are ignored. Returns NULL, or why it cannot go
 * on, in static words. */
const char *redirects_follow(struct redirects *redirects, const char *from, const char *location);
void redirects_fini(struct redirects *redirects);
