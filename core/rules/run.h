/* The order of runs, and the ids that each must carry. */
#pragma once

#include "core/base/id_size.h"
#include "core/decode/event.h"
#include "core/rules/ids.h"

enum run_phase { RUN_NONE, RUN_OPEN, RUN_CLOSED };

struct run_ids {
    fingerprint thread;
    fingerprint run;
};

/* The current run, or the last one. */
struct run {
    enum run_phase phase;
    bool implicit; /* it had no RUN_STARTED */
    bool late_event_reported;
    bool second_terminal_reported;
    agui_outcome outcome;
    int64_t started_at;
    int64_t ended_at; /* under 0.x, its first terminal event; otherwise, the one that counts */
    bool ended_by_error;
    struct moment end_time;
    struct run_ids ids;
    struct run_ids displaced_ids; /* of a run that this one cut short */
};

struct runs {
    struct context *ctx;
    struct ids *ids;
    struct run current;
    struct run_ids requested;
    bool requested_run_seen;
    struct place last_start;
    char thread_label[SUMMARY_ID_BYTES]; /* the summary points at these two */
    char run_label[SUMMARY_ID_BYTES];
};

/* Whether events came before any RUN_STARTED, which may yet follow. */
static inline bool run_awaits_its_start(const struct run *run) {
    return run->phase == RUN_OPEN && run->implicit;
}

void runs_set_labels(struct runs *runs, struct jvalue thread_id, struct jvalue run_id);
/* Whether a RUN_STARTED names the run that is open already. Under 0.x, any in an open run does. */
bool repeats_open_run(struct runs *runs, const struct event *event);
/* For a first event that is no RUN_STARTED. It opens a run all the same. */
void judge_missing_start(struct runs *runs, const struct event *event);
/* For an event after the terminal one. */
void judge_late_event(struct runs *runs, const struct event *event);
/* Returns false for a RUN_STARTED that only repeats the open run's. */
bool judge_start_order(struct runs *runs, const struct event *event);
void run_start(struct runs *runs, const struct event *event);
void judge_closing_id(struct runs *runs, const struct event *event, enum field field);
void run_end(struct runs *runs, agui_outcome outcome);

/* For the end of the stream. `left_open` is empty, or a clause that names what was open. */
void judge_drop(struct runs *runs, bool connection_broke);
void judge_missing_terminal(struct runs *runs, const char *left_open);
void judge_requested_run(struct runs *runs);
