/* The rules that compare a request with what the thread's previous exchange left in memory. */
#pragma once

#include "core/rules/entities.h"
#include "core/thread_memory/thread_memory.h"

struct thread_rules {
    struct context *ctx;
    struct ids *ids;
    agui_threads *memory; /* borrowed; NULL if these rules are off */
    int64_t unix_ms;
    struct turn turn;
    bool has_turn;             /* this exchange took the thread's notes, and may leave its own */
    bool remembered;           /* there were notes to take */
    bool resumes_unknown_run;  /* the request answers interrupts, but none are remembered */
    struct thread_notes notes; /* owned */
};

void thread_take_notes(struct thread_rules *thread, fingerprint thread_id, fingerprint run_id);
void judge_resume(struct thread_rules *thread, struct jvalue resume);
/* Whether the previous exchange left this message or call another encryptedValue. */
bool thread_lost_value(const struct thread_rules *thread, const struct entry *id,
                       fingerprint encrypted);
void thread_note_run(struct thread_rules *thread, fingerprint run_id);
void thread_note_interrupts(struct thread_rules *thread, struct jvalue interrupts);
/* For a stream whose last run has ended, with that `outcome`. */
void thread_leave_notes(struct thread_rules *thread, agui_outcome outcome);
