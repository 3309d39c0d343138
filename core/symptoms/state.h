/* Whether the state keeps what was put there. Each snapshot is compared with the state that it
 * replaces. Stale snapshots come in rows, so a run has at most one of these findings. */
#pragma once

#include "core/rules/state.h"
#include "core/rules/thread.h"
#include "core/symptoms/state_erasure.h"
#include "core/symptoms/state_losses.h"
#include "core/symptoms/state_predictions.h"

enum { EARLIER_STATES = 16 };

/* What holds during one run. */
struct state_run {
    fingerprint earlier[EARLIER_STATES]; /* a ring, but for the first */
    size_t earlier_count;
    size_t snapshots;
    struct erasure_hints hints;
    const struct item *last_call; /* with `waiting_calls`, as last counted */
    int64_t waiting_calls;
    const struct item *call_at_snapshot; /* `last_call`, when the last snapshot came */
    fingerprint opening; /* the content of a first snapshot that came before any output */
    struct place undone_at;
    bool edit_is_undone; /* by that snapshot, unless a later one mends it */
    bool is_open;
    bool has_reported;
};

/* Zeroed but for the first four, which it borrows, it is ready. */
struct state_watch {
    struct context *ctx;
    struct shared_state *state;
    const struct items *items;
    struct thread_rules *thread;
    bool has_changed; /* the state is, or was, other than the request's; or that is not known */
    bool has_ended_run;
    bool is_patched;        /* since `view` was made */
    bool request_is_moot;   /* a reload edits nothing, and a later run may begin afresh */
    struct state_view view; /* owned */
    uint64_t allowance;     /* bytes of patched state that may be read; events earn it */
    fingerprint requested;  /* all of the request's state */
    fingerprint requested_content;
    uint32_t before_edit; /* the content that the user has edited, shortened; 0 if none */
    struct state_run run;
    struct losses losses;
    struct predictions predictions;
};

void state_watch_on_request(struct state_watch *watch, struct jvalue messages, struct jvalue state);
/* For each event that belongs to no item, once the rules have applied it. */
void state_watch_on_event(struct state_watch *watch, const struct event *event);
void state_watch_on_unread_event(struct state_watch *watch, enum event_type type);
void state_watch_fini(struct state_watch *watch);
