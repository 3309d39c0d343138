/* The rules that compare a request with what the thread's previous exchange left in memory. */
#pragma once

#include "core/rules/entities.h"
#include "core/thread_memory/thread_memory.h"

/* A resume that names no remembered interrupt. Either it is wrong, or it answers a run that went to
 * another replica and left no message. The agent knows which, so the verdict waits for it. */
struct strange_resume {
    bool is_waiting;
    size_t open;              /* the interrupts that it leaves unanswered */
    char id[SHOWN_BYTES + 4]; /* of its first entry */
};

struct thread_rules {
    struct context *ctx;
    struct ids *ids;
    agui_threads *memory; /* borrowed; NULL if these rules are off */
    int64_t unix_ms;
    struct turn turn;
    bool has_turn;              /* this exchange took the thread's notes, and may leave its own */
    bool remembered;            /* there were notes to take */
    bool resumes_unknown_run;   /* the request answers interrupts, but none are remembered */
    bool may_have_missed_turns; /* so the notes were dropped */
    struct strange_resume strange_resume;
    struct thread_notes notes;     /* owned */
    struct thread_glimpse glimpse; /* for a replay, in place of the notes */
};

void thread_take_notes(struct thread_rules *thread, fingerprint thread_id, fingerprint run_id);
/* Drops the notes unless the request follows straight on from them. Call it before any is read. */
void thread_follow(struct thread_rules *thread, struct jvalue messages, struct jvalue resume,
                   struct jvalue parent_run_id);
void judge_resume(struct thread_rules *thread, struct jvalue resume);
/* Whether the previous exchange left this message or call another encryptedValue. */
bool thread_lost_value(const struct thread_rules *thread, const struct entry *id,
                       fingerprint encrypted);
void thread_note_run(struct thread_rules *thread, fingerprint run_id);
void thread_note_interrupts(struct thread_rules *thread, struct jvalue interrupts);
/* For the end of any exchange. `status` is 0 if no response came. `run_has_ended` says whether the
 * stream's last run has, and then `outcome` is that run's. */
void thread_end_exchange(struct thread_rules *thread, int status, bool run_has_ended,
                         agui_outcome outcome);
