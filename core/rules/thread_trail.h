/* Whether a request follows straight on from the exchange that the thread memory holds. It may not:
 * another replica can have served the turns in between. The trail is what that exchange left in the
 * client's history, from its last user message on. */
#pragma once

#include "core/rules/entities.h"
#include "core/thread_memory/thread_memory.h"

enum continuity {
    CONTINUITY_SHOWN,
    CONTINUITY_UNCLEAR, /* the history was cut or trimmed, or has room for a run that left nothing
                         */
    CONTINUITY_BROKEN,  /* it holds output that did not pass here */
};

/* Compares a request's messages with the trail, and then starts that afresh from them. The request
 * `resumes` if it answers any interrupt, and `resumes_other_run` if none of those is remembered. */
enum continuity trail_follow(struct thread_trail *trail, struct context *ctx,
                             struct jvalue messages, bool resumes, bool resumes_other_run);

/* Adds what the response brought. Returns whether that was any text or call. */
bool trail_add_response(struct thread_trail *trail, const struct ids *ids, bool was_interrupted);
