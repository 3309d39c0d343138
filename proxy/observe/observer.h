/* What the relay tells of one exchange. A quick step is judged at once. A slow one is deferred to
 * the loop's backlog, and so are those that follow, until the backlog has caught up.
 *
 * Nothing here fails or waits: what the backlog has no room for goes unjudged. All of it is for the
 * loop's thread, and copies what it keeps. */
#pragma once

#include "proxy/observe/backlog.h"

enum observer_stage {
    OBSERVER_NEW,
    OBSERVER_IN_REQUEST,
    OBSERVER_PAST_REQUEST, /* it has ended, or the response's body has overtaken it */
    OBSERVER_ENDED,
};

/* What the backlog has refused. */
enum loss {
    LOSS_NONE,
    LOSS_OF_BODY, /* a piece, so the rest of that body is dropped too */
    LOSS_OF_STEP, /* some other step, so only the closing can follow */
};

struct observer {
    struct backlog_user user;
    struct backlog *backlog;
    agui_time proxy_delay; /* add to it at any time; the next step takes it along */
    enum observer_stage stage;
    enum loss loss;
    agui_ending ending;
    bool request_is_encoded;
    bool has_response;
};

/* Borrows the backlog. NULL when out of memory. */
struct observer *observer_new(struct backlog *backlog);
/* The request's head has come. `request_id` is NULL if the client sent none. */
void observer_begin(struct observer *observer, const char *method, const char *target,
                    const char *request_id, agui_time now);

/* It lasts until observer_close(). NULL if there was no memory to find it. */
static inline const struct route *observer_route(const struct observer *observer) {
    return observer->user.validation.route_is_unknown ? NULL : observer->user.validation.route;
}

/* The proxy answers the request by itself. */
void observer_refuse(struct observer *observer, enum refusal refusal, const char *why);
/* The first error of the transport goes into the record. */
void observer_note_error(struct observer *observer, const char *text);

/* STEP_REQUEST_HEAD means that the request goes to the agent. Steps are ignored before
 * observer_begin() and after STEP_END, and the request's once the response's body has begun. */
void observer_see(struct observer *observer, struct step step);

/* Follows STEP_END, and frees the observer now or in the backlog. `status` is 0 if the client got
 * no head. */
void observer_close(struct observer *observer, int status, agui_time now);
