/* Shared by the two halves of an exchange: intake.c, which libmicrohttpd drives, and exchange.c,
 * which the loop drives. */
#pragma once

#include "proxy/relay/exchange.h"
#include "proxy/relay/reply.h"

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
    bool was_fed; /* since its last tick */
    bool wants_upgrade;
    bool is_http_1_0;
    struct proxy_delay proxy_delay;
    TAILQ_ENTRY(exchange) link;

    struct reply reply;
    struct tap tap;
    struct upstream upstream;

    agui_ending ending; /* as it would be if the exchange ended now */
    char target[];
};

void exchange_advance(struct task *task);

/* Reads the clock, and tells the observer of any own time up to then. */
agui_time exchange_now(struct exchange *exchange);

/* Drops both sides. `why` is for the log; NULL if the client left. */
void exchange_abort(struct exchange *exchange, const char *why);
