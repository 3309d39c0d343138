/* One request and its response, from the request line to the log line.
 *
 * Every callback of the client's side or the agent's records what happened and schedules the
 * exchange's one task, which moves bytes, tells the observer, and in the end frees the exchange. */
#pragma once

#include "proxy/observe/tap.h"
#include "proxy/relay/client.h"
#include "proxy/relay/relay.h"
#include "proxy/relay/upstream.h"
#include "proxy/system/proxy_delay.h"

struct exchange;

/* The exchanges of one loop, and what they use of it. */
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

/* Lets time pass, after the loop has read what was waiting. Many exchanges take turns. */
void exchanges_tick(struct exchanges *exchanges);
/* `why` is for the log. */
void exchanges_abort(struct exchanges *exchanges, const char *why);

/* The rest is called by libmicrohttpd's callbacks, in this order. */

/* NULL when out of memory. */
struct exchange *exchange_new(struct exchanges *exchanges, struct client *client,
                              const char *target);
/* Takes a client's `owner`. */
struct exchange *exchange_of(struct task *task);
bool exchange_has_begun(const struct exchange *exchange);
enum MHD_Result exchange_begin(struct exchange *exchange, const char *method, bool is_http_1_0);
enum MHD_Result exchange_take_body(struct exchange *exchange, struct slice bytes);
/* The request has ended. Called again after each resume, until it has answered. */
enum MHD_Result exchange_answer(struct exchange *exchange);
/* libmicrohttpd is done with the request, at any stage. The exchange frees itself. */
void exchange_detach(struct exchange *exchange);
