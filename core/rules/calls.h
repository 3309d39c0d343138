/* What is particular to tool calls: their parents, their results, and who is to answer them. */
#pragma once

#include "core/a2ui/a2ui.h"
#include "core/rules/messages.h"

struct calls {
    struct context *ctx;
    struct ids *ids;
    struct a2ui_rules *a2ui;
    STAILQ_HEAD(, item) in_run;  /* closed ones too, in order of opening */
    const struct item *answered; /* up to this one, no call in the list awaits a result */
    bool tools_known;            /* we have the list of the frontend's tools */
    bool history_is_whole;       /* a call that the request lacks was never made */
    /* Unless it is NULL, this is lent the arguments of each call that closes as JSON. */
    void (*on_arguments)(void *watcher, const struct item *call, struct jvalue arguments);
    void *watcher;
};

void tools_add(struct ids *ids, struct jvalue tools, bool for_this_run_only);
bool call_is_frontend(const struct context *ctx, const struct item *call);
/* Sets `call->run.lacks`. `arguments` is absent if none came. */
void call_note_arguments(struct item *call, struct jvalue arguments);
/* Adds it to the run's calls, unless it is there. */
void call_enlist(struct calls *calls, struct item *call);
/* Notes the tool, judges the parent message, and returns the owner that the call gets. */
struct owner *call_start(struct calls *calls, struct item *call, const struct event *event,
                         struct owner *tag);
void on_tool_call_result(struct calls *calls, const struct event *event, struct owner *tag);
/* `pending` is the outcome's pendingToolCallIds. */
void judge_unanswered_calls(struct calls *calls, struct jvalue pending);
/* Forgets the run's calls, but not which of them were answered. */
void calls_reset(struct calls *calls);
