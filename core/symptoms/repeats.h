/* Calls and results that are sent twice, or into an earlier turn. */
#pragma once

#include "core/conversation/conversation.h"
#include "core/rules/calls.h"
#include "core/symptoms/sites.h"

struct repeat_watch {
    struct chat *chat;
    const struct calls *calls;
    struct suspect misplaced;
    int64_t last_call_at; /* the event that started the latest call */
    /* The call that the request's turn ends with, and in how many messages in a row. */
    fingerprint looping_call;
    size_t rounds;
};

/* `spoke_at` below is the event at which the run's latest text began, or 0. */
void repeat_watch_on_request(struct repeat_watch *watch);
void repeat_watch_on_call(struct repeat_watch *watch, const struct chat_id *id, int64_t spoke_at);
void repeat_watch_on_second_result(const struct repeat_watch *watch, const struct chat_id *call);
/* For a run that ended in success or an interrupt. */
void repeat_watch_judge_calls(struct repeat_watch *watch, int64_t spoke_at);
void repeat_watch_end_run(struct repeat_watch *watch);
