/* Lists of messages: the request's, its echo in RUN_STARTED, and MESSAGES_SNAPSHOT. */
#pragma once

#include "core/rules/activities.h"
#include "core/rules/thread.h"

enum history_origin { HISTORY_REQUEST, HISTORY_ECHO, HISTORY_SNAPSHOT };

struct history {
    struct context *ctx;
    struct ids *ids;
    struct activities *activities;
    const struct thread_rules *thread;
    uint64_t lists_read;
    /* What the request's list holds. */
    SLIST_HEAD(, item) last_turn_calls; /* which a resumed run may have to answer */
    bool has_frontend_call;
    bool has_assistant_message;
    bool shows_earlier_turns;
};

/* Makes records of the messages and their calls. */
void history_read(struct history *history, struct jvalue messages, enum history_origin origin);
/* For the request's list, once it has been read. */
void judge_dangling_calls(struct ids *ids, struct jvalue messages);
