/* The inside of agui_threads: what each exchange of a conversation thread leaves for the next. An
 * exchange is a turn, and it lags while it waits to be judged. Each function takes the lock itself.
 */
#pragma once

#include "core/base/buffer.h"
#include "core/base/hash.h"
#include "core/base/queue.h"

/* Per thread. Forgetting more than this can hide a finding, but never cause one. */
enum { THREAD_MAX_RUNS = 32, THREAD_MAX_NOTES = 128 };

struct thread_note {
    fingerprint id;
    uint64_t value;
};

/* How the client's history ended; see core/rules/thread_trail.h. */
struct thread_trail {
    fingerprint question; /* the last user message, or 0 */
    struct buffer marks;  /* what followed it */
};

/* What one exchange leaves for the next. Zeroed, it is empty. It owns all buffers, which are
 * arrays of struct thread_note. */
struct thread_notes {
    bool remembered;
    bool is_partial; /* the exchange did not end well, so only `trail` and `accepted` hold */
    bool last_run_interrupted;
    bool interrupts_gate_call; /* one names a tool call, so its answer will show in the history */
    fingerprint answered;      /* an interrupt that the last run was given the answer to, or 0 */
    fingerprint state;         /* as the last run left it; 0 if that is not known */
    struct buffer interrupts;  /* of the latest interrupted run; the value is the expiry, or 0 */
    struct buffer encrypted;   /* messages and calls; the value is a fingerprint */
    struct thread_trail trail;
    uint64_t accepted; /* the traits of requests that went well; see refusal_cause.h */
};

void thread_notes_fini(struct thread_notes *notes);

static inline size_t notes_count(const struct buffer *notes) {
    return notes->size / sizeof(struct thread_note);
}

bool notes_add(struct buffer *notes, struct thread_note note);
/* NULL if there is none. */
const struct thread_note *notes_find(const struct buffer *notes, fingerprint id);

const struct hash_key *thread_memory_hash_key(const agui_threads *memory);

enum turn_stage {
    TURN_NEW,
    TURN_UNREAD, /* its request came, and has yet to be read */
    TURN_OPEN,   /* it has taken its thread's notes */
    TURN_OVER,
};

/* An exchange's place in the order in which requests came, which need not be that in which they are
 * judged. Starts as zeros but for `agent`; the rest is for thread_memory.c. Once it has been passed
 * to a function below, it must stay where it is until thread_memory_end_turn(). */
struct turn {
    fingerprint agent;  /* 0 if it has no name */
    fingerprint thread; /* 0 while it could be any of that agent's */
    uint64_t number;
    enum turn_stage stage;
    bool is_lagging; /* later turns may need something of it that waits to be judged */
    bool has_ended;  /* its end waits too */
    LIST_ENTRY(turn) among_lagging;
};

/* Gives a new turn its place, for a request that is not read now. `thread` may be 0. */
void thread_memory_reserve_turn(agui_threads *memory, struct turn *turn, fingerprint thread);
/* The same for a new turn. For any other, notes that its end waits to be judged. */
void thread_memory_note_lag(agui_threads *memory, struct turn *turn);

bool thread_memory_has_lag(const agui_threads *memory);
/* Whether a new turn on that thread, or with 0 on any, would now come after one that lags. */
bool thread_memory_lags_on(agui_threads *memory, const struct turn *turn, fingerprint thread);

enum turn_order {
    TURN_IN_ORDER,
    TURN_TOO_EARLY, /* the turn before it may be one that lags */
    TURN_TOO_LATE,  /* a later one may have been judged already */
};

/* Moves a thread's notes into the empty `notes`, if they are sure to be what the turn before left.
 * So while an exchange is under way, or if it never ends, nothing stale can be held against
 * the next. `now` is when the request came. */
enum turn_order thread_memory_take(agui_threads *memory, struct turn *turn, fingerprint thread,
                                   agui_time now, struct thread_notes *notes);

/* What a replay may know of its thread. It takes no turn, and leaves the notes where they are. */
struct thread_glimpse {
    bool is_known;
    fingerprint question; /* as in the trail */
    fingerprint answered;
};
struct thread_glimpse thread_memory_glimpse(agui_threads *memory, const struct turn *turn,
                                            fingerprint thread, agui_time now);

/* These three are for a turn that thread_memory_take() has opened. */
void thread_memory_add_run(agui_threads *memory, const struct turn *turn, fingerprint run);
bool thread_memory_has_run(agui_threads *memory, const struct turn *turn, fingerprint run);
/* Moves `notes` back, unless a later turn has begun since. */
void thread_memory_put(agui_threads *memory, const struct turn *turn, agui_time now,
                       struct thread_notes *notes);

/* The turn went unread, so on any thread of its agent the notes may be out of date. */
void thread_memory_doubt_agent(agui_threads *memory, const struct turn *turn);

/* No later turn need wait for this one. A second call does nothing, nor does a NULL memory. */
void thread_memory_end_turn(agui_threads *memory, struct turn *turn);
