/* Gathers the request, for as long as it may be a JSON object of a size that we judge. */
#pragma once

#include "core/exchange/exchange.h"

/* Takes no more of the request, and frees what was gathered. */
void request_close(agui_validator *v);
/* The same, for a request that is still wanted and cannot be read. */
void request_lose(agui_validator *v, enum skip_reason reason);
/* Judges what was gathered, and closes the request. */
void request_end(agui_validator *v);

/* Returns whether its end must be deferred, in which case it keeps its place in its thread. */
bool request_must_wait(agui_validator *v);
/* Once it is closed. An unread request makes its agent's next ones wait, until the response shows
 * whether it was a turn of a thread. */
void request_settle_turn(agui_validator *v);
/* The exchange was AG-UI, or may have been. If its request went unread, what the thread memory
 * holds for its agent may be out of date. */
void request_doubt_if_unread(agui_validator *v);

/* Whether the request has a body that has yet to end. */
static inline bool request_is_under_way(const agui_validator *v) {
    return !v->request.has_ended && (v->request.head.is_post || v->request.body.size);
}
