/* Hands the request, each payload and the stream's end to the groups of rules, in a fixed order.
 * Only this folder knows all of the groups. Arguments are borrowed for the call. */
#pragma once

#include "core/rules/chunks.h"
#include "core/rules/history.h"
#include "core/rules/hygiene.h"
#include "core/rules/state.h"
#include "core/rules/steps.h"
#include "core/rules/timing.h"
#include "core/rules/transport.h"
#include "core/symptoms/symptoms.h"

/* The state of every group. It must not move, since groups point at those that they build on. */
struct groups {
    struct context *ctx;
    const struct framer *framer;
    struct ids ids;
    struct hygiene hygiene;
    struct runs runs;
    struct timing timing;
    struct a2ui_rules a2ui;
    struct subagents subagents;
    struct steps steps;
    struct calls calls;
    struct content content;
    struct items items;
    struct chunks chunks;
    struct shared_state state;
    struct activities activities;
    struct thread_rules thread;
    struct history history;
    struct conversation conversation;
    struct symptoms symptoms;
    const struct event *event; /* while it is being judged; else NULL */
    fingerprint subject;       /* of the last event for which one was needed */
    uint64_t subject_found_at; /* the count of events then */
};

/* groups.c. `ctx` and `framer` are borrowed until groups_fini(). */
void groups_init(struct groups *groups, struct context *ctx, const struct framer *framer);
void groups_fini(struct groups *groups);
/* Forgets what belongs to the current run, whose chunk streams must have been closed. */
void groups_reset(struct groups *groups);
void groups_forget_ids(struct groups *groups);

/* request.c */
void judge_request(struct groups *groups, const struct request_head *head, struct jvalue body);
/* The thread that a request names, going by its start alone. 0 if that does not tell. */
fingerprint request_peek_thread(struct context *ctx, struct slice start);

/* lifecycle.c */
/* Takes ids and version from a RUN_STARTED, ahead of the findings on it. */
void announce_run(struct groups *groups, const struct event *event);
/* For an event that finds no run open. Returns whether it goes on to the other rules. */
bool admit_outside_run(struct groups *groups, const struct event *event);
void on_run_started(struct groups *groups, const struct event *event);
void judge_all_left_open(struct groups *groups);
void on_run_finished(struct groups *groups, const struct event *event);
void on_run_error(struct groups *groups, const struct event *event);

/* payload.c */
void judge_payload(struct groups *groups, struct event *event, struct slice text);
/* The same, for an event that differs from the one just judged only in its delta and timestamp.
 * `*item` is a cache for a row of such events, which the caller sets to NULL before the first. */
void judge_repeat(struct groups *groups, struct event *event, struct slice text,
                  struct item **item);
/* For an event that a limit keeps us from reading. `type` may be unknown. */
void skip_unread_event(struct groups *groups, enum event_type type, enum skip_reason reason);
/* A payload never reached the client as an event, and may have been meant to change anything. */
void note_lost_payload(struct groups *groups);

/* follow.c: applies what the rules have judged to the conversation, and looks for symptoms. */
void follow_request(struct groups *groups, struct jvalue messages, struct jvalue state,
                    struct jvalue resume);
void follow_start(struct groups *groups, struct item *item, const struct event *event);
void follow_content(struct groups *groups, const struct item *item, const struct event *event);
void follow_end(struct groups *groups, const struct item *item, const struct event *event);
/* For the rest. A run's terminal event must come before the run's calls are forgotten. */
void follow_event(struct groups *groups, const struct event *event);

/* subjects.c: the `find_subject` of struct findings. `owner` is the groups. */
fingerprint find_subject(void *owner, enum check check, const struct place *place);

/* ending.c. Returns whether the stream was cut short. */
bool judge_ending(struct groups *groups, agui_ending ending, enum frame_tail tail);

/* Which chunk streams an event of a known type ends. */
enum chunks_closed { CLOSES_OWN_STREAM, CLOSES_NO_STREAM, CLOSES_ALL_STREAMS };
enum chunks_closed chunks_closed_by(enum event_type type);
