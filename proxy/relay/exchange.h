/* One request and its response, from the request line to the log line.
 *
 * Every callback of the client's side or the agent's records what happened and schedules the
 * exchange's one task, which moves bytes, tells the observer, and in the end frees the exchange. */
#pragma once

#include "proxy/observe/observer.h"
#include "proxy/relay/relay.h"
#include "proxy/relay/reply.h"
#include "proxy/relay/upstream.h"
#include "proxy/system/proxy_delay.h"

/* The exchanges of one loop, and what they borrow from its worker. */
struct exchanges {
    struct relay *relay;
    struct tasks *tasks;
    struct pool *pool;
    struct read_space *read_space;
    struct backlog *backlog;
    struct stall_clock stalls;
    bool is_draining;
    TAILQ_HEAD(, exchange) open; /* the next to be ticked comes first */
    size_t open_count;
};

/* With this much waiting for one peer, the other is no longer read. */
enum { MAX_UPLOAD_WAITING = 64 * 1024, MAX_REPLY_WAITING = 16 * 1024 };

enum agent_stage {
    AGENT_UNASKED,
    AGENT_ASKED,     /* no head yet */
    AGENT_ANSWERING, /* the head has been passed on */
    AGENT_GONE,      /* its response has ended, or is no longer wanted, or it was never asked */
};

enum intake_stage {
    INTAKE_HEAD,
    INTAKE_BODY,
    INTAKE_RECEIVED,
    INTAKE_REPORTED, /* the observer has been told of the request's end */
};

struct exchange {
    struct task task;
    struct exchanges *exchanges;
    enum agent_stage agent;
    enum intake_stage intake;
    bool was_fed; /* some of the response's body has come since its last tick */
    bool is_http_1_0;
    struct proxy_delay proxy_delay;
    struct observer *observer; /* owned until observer_close() */
    TAILQ_ENTRY(exchange) entry;

    struct reply reply;
    struct upstream upstream;

    agui_ending ending; /* as it would be if the exchange ended now */
    char target[];
};

/* Becomes the client's `owner`, and copies the target. It frees itself some time after
 * intake_detach(). NULL when out of memory. */
struct exchange *exchange_new(struct exchanges *exchanges, struct client *client,
                              const char *target);
/* Gives back the connection to the agent, if there is one. */
void exchange_release_agent(struct exchange *exchange);

/* Takes a client's `owner`. */
static inline struct exchange *exchange_of(struct task *task) {
    return OWNER_OF(task, struct exchange, task);
}

static inline bool exchange_has_begun(const struct exchange *exchange) {
    return exchange->intake != INTAKE_HEAD;
}

/* Has the validators check for silences. Call it after the loop has read what was waiting. With
 * many exchanges, one call reaches only a share of them. */
void exchanges_tick(struct exchanges *exchanges);
/* Aborts them all. `why` is for the log. */
void exchanges_abort(struct exchanges *exchanges, const char *why);
