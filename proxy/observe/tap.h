/* An exchange's line to its observer. A quick call is made at once. A slow one goes to the loop's
 * backlog, and so do those that follow, until the backlog has caught up. Nothing here fails or
 * waits: what the backlog has no room for goes unjudged. */
#pragma once

#include "proxy/observe/backlog.h"

struct tap {
    struct backlog *backlog;
    bool request_is_encoded;
    bool request_is_over; /* it has ended, or the response's body or end has overtaken it */
    bool has_response;
    bool drops_pieces; /* the backlog refused one of this body */
    bool is_broken;    /* it refused some other call, so only the last can follow */
    bool has_finished;
    agui_ending ending;
    agui_time proxy_delay; /* not passed on yet */
    struct backlog_user user;
};

/* These follow the observer's functions of the same names, and copy what they keep. The observatory
 * and the backlog are borrowed, and the tap must not move. All are for the backlog's loop. */
void tap_start(struct tap *tap, struct observatory *observatory, struct backlog *backlog,
               const char *method, const char *target, const char *request_id, agui_time now);
/* It lasts until tap_close(). NULL if there was no memory to find it. */
static inline const struct route *tap_route(const struct tap *tap) {
    return tap->user.observer.is_route_unknown ? NULL : tap->user.observer.route;
}

void tap_refuse(struct tap *tap, enum refusal refusal, const char *why);
void tap_note_error(struct tap *tap, const char *text);
void tap_request_head(struct tap *tap, const char *method, const char *target,
                      const struct fields *fields);
void tap_request_body(struct tap *tap, struct slice bytes);
void tap_request_end(struct tap *tap, agui_time now);
void tap_response_head(struct tap *tap, int status, const struct fields *fields,
                       bool has_content_length, agui_time now);
void tap_feed(struct tap *tap, struct slice bytes, agui_time now);
void tap_tick(struct tap *tap, agui_time now);
void tap_proxy_delay(struct tap *tap, agui_time duration);
/* A second call is ignored. */
void tap_finish(struct tap *tap, agui_ending ending, agui_time now);

/* Follows tap_finish(). Takes over `block`, the allocation that the tap is a part of. */
void tap_close(struct tap *tap, int status, agui_time now, void *block);
