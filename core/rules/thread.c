#include "core/rules/thread.h"

#include "core/base/iso8601.h"
#include "core/rules/thread_trail.h"
#include "core/rules/transport.h"

/* Allows for clocks that differ. */
enum { EXPIRY_GRACE_MS = 60 * 1000 };

void thread_take_notes(struct thread_rules *thread, fingerprint thread_id, fingerprint run_id) {
    if (!thread->memory || !thread_id || is_0x(thread->ctx)) {
        return;
    }
    if (thread->ctx->summary.replay) {
        thread->glimpse =
            thread_memory_glimpse(thread->memory, &thread->turn, thread_id, thread->ctx->now.at);
        return;
    }
    if (thread_memory_take(thread->memory, &thread->turn, thread_id, thread->ctx->now.at,
                           &thread->notes) != TURN_IN_ORDER) {
        skip_part_of(thread->ctx, SKIP_THREAD_ORDER, NEED_PREVIOUS_EXCHANGE);
    }
    thread->has_turn = true;
    thread->remembered = thread->notes.remembered && !thread->notes.is_partial;
    if (run_id && thread_memory_has_run(thread->memory, &thread->turn, run_id)) {
        report(thread->ctx, CHECK_REQUEST_RUN_ID_REUSED, in_request("/runId"),
               "runId %s belongs to a run that this thread already had; make a new one for every "
               "request, retries and resumes included",
               show(slice_of(thread->ctx->summary.run_id)).text);
    }
}

static bool names_remembered_interrupt(const struct thread_rules *thread, struct jvalue resume) {
    const struct buffer *interrupts = &thread->notes.interrupts;
    for (struct jwalk walk = jwalk_items(resume); notes_count(interrupts) && jwalk_next(&walk);) {
        struct jvalue id = jvalue_get(walk.value, "interruptId");
        if (notes_find(interrupts, fingerprint_of(thread->ctx, id))) {
            return true;
        }
    }
    return false;
}

static void forget_last_run(struct thread_notes *notes) {
    notes->last_run_interrupted = false;
    notes->state = notes->answered = 0;
    buffer_fini(&notes->interrupts);
    buffer_fini(&notes->encrypted);
}

void thread_follow(struct thread_rules *thread, struct jvalue messages, struct jvalue resume,
                   struct jvalue parent_run_id) {
    struct thread_notes *notes = &thread->notes;
    if (!thread->has_turn) {
        return;
    }
    bool had_messages = notes->trail.question != 0;
    bool resumes = jvalue_has_items(resume);
    bool is_strange = resumes && !names_remembered_interrupt(thread, resume);
    enum continuity continuity =
        trail_follow(&notes->trail, thread->ctx, messages, resumes, is_strange);
    fingerprint parent = fingerprint_of(thread->ctx, parent_run_id);
    if (continuity == CONTINUITY_SHOWN && parent &&
        !thread_memory_has_run(thread->memory, &thread->turn, parent)) {
        continuity = CONTINUITY_UNCLEAR;
    }
    /* To answer the last run's interrupt is proof enough, however little history is sent. */
    bool answers_last_run = resumes && !is_strange && notes->last_run_interrupted;
    if (continuity == CONTINUITY_BROKEN ||
        (continuity == CONTINUITY_UNCLEAR && !answers_last_run)) {
        forget_last_run(notes);
        thread->may_have_missed_turns = thread->remembered;
    } else if (is_strange && had_messages && !notes->interrupts_gate_call) {
        thread->strange_resume.is_waiting = notes_count(&notes->interrupts) > 0;
        buffer_fini(&notes->encrypted);
    }
    notes->state = continuity == CONTINUITY_SHOWN && !is_strange ? notes->state : 0;
    notes->accepted = continuity == CONTINUITY_BROKEN ? 0 : notes->accepted;
}

bool thread_lost_value(const struct thread_rules *thread, const struct entry *id,
                       fingerprint encrypted) {
    const struct thread_note *note = notes_find(&thread->notes.encrypted, id->hash);
    return note && note->value != encrypted;
}

static void report_unknown_entry(struct context *ctx, size_t index, struct slice id, bool is_new) {
    struct pointer pointer = pointer_format("/resume/%zu/interruptId", index);
    report(ctx, CHECK_RESUME_UNKNOWN_INTERRUPT, in_request(pointer.text),
           "the resume entry for %s %s; send one entry for each id in that run's outcome",
           show(id).text,
           is_new ? "names no interrupt of the thread's last interrupted run"
                  : "repeats an earlier one for the interrupted run");
}

static void judge_settled(struct context *ctx, size_t settled, size_t open) {
    if (settled < open && !is_lost(ctx, NEED_IDS)) {
        report(ctx, CHECK_RESUME_INCOMPLETE, in_request("/resume"),
               "resume settles %zu of the %zu interrupts that ended the thread's last run; add an "
               "entry for each, with the status 'cancelled' to abandon it",
               settled, open);
    }
}

/* Returns whether the entry settles a remembered interrupt. */
static bool judge_resume_entry(struct thread_rules *thread, const struct jwalk *entry) {
    const struct buffer *interrupts = &thread->notes.interrupts;
    struct jvalue id = jvalue_get(entry->value, "interruptId");
    bool is_new = false;
    if (!ids_get(thread->ids, SPACE_RESUME, id, sizeof(struct entry), &is_new)) {
        return false;
    }
    const struct thread_note *note = notes_find(interrupts, fingerprint_of(thread->ctx, id));
    if (!is_new || (!note && notes_count(interrupts))) {
        report_unknown_entry(thread->ctx, entry->index, JVALUE_PREFIX(id), is_new);
        return false;
    }
    if (note && note->value && thread->unix_ms - EXPIRY_GRACE_MS > (int64_t)note->value &&
        jvalue_is(jvalue_get(entry->value, "status"), "resolved")) {
        struct pointer pointer = pointer_format("/resume/%zu/status", entry->index);
        report(thread->ctx, CHECK_RESUME_EXPIRED, in_request(pointer.text),
               "interrupt %s has expired; send the status 'cancelled' for it",
               jvalue_show(id).text);
    }
    return note != NULL;
}

void judge_resume(struct thread_rules *thread, struct jvalue resume) {
    struct thread_notes *notes = &thread->notes;
    struct strange_resume *strange = &thread->strange_resume;
    size_t open = notes->last_run_interrupted ? notes_count(&notes->interrupts) : 0;
    thread->resumes_unknown_run = !notes_count(&notes->interrupts) && jvalue_has_items(resume);
    if (strange->is_waiting) {
        struct jwalk first = jwalk_items(resume);
        jwalk_next(&first);
        copy_as_utf8(strange->id, sizeof strange->id,
                     JVALUE_PREFIX(jvalue_get(first.value, "interruptId")));
        strange->open = open;
        forget_last_run(notes);
        open = 0;
    }
    size_t settled = 0;
    notes->answered = 0;
    for (struct jwalk walk = jwalk_items(resume); jwalk_next(&walk);) {
        settled += judge_resume_entry(thread, &walk);
        notes->answered = fingerprint_of(thread->ctx, jvalue_get(walk.value, "interruptId"));
    }
    judge_settled(thread->ctx, settled, open);
}

void thread_note_run(struct thread_rules *thread, fingerprint run_id) {
    if (thread->has_turn && run_id) {
        thread_memory_add_run(thread->memory, &thread->turn, run_id);
    }
}

void thread_note_interrupts(struct thread_rules *thread, struct jvalue interrupts) {
    struct buffer *notes = &thread->notes.interrupts;
    buffer_fini(notes);
    thread->notes.interrupts_gate_call = false;
    for (struct jwalk walk = jwalk_items(interrupts); thread->has_turn && jwalk_next(&walk);) {
        thread->notes.interrupts_gate_call |= jvalue_get(walk.value, "toolCallId").kind == J_STRING;
        int64_t expiry = iso8601_unix_ms(JVALUE_PREFIX(jvalue_get(walk.value, "expiresAt")));
        struct thread_note note = {fingerprint_of(thread->ctx, jvalue_get(walk.value, "id")),
                                   expiry > 0 ? (uint64_t)expiry : 0};
        if (!note.id || (!notes_find(notes, note.id) && !notes_add(notes, note))) {
            /* Part of the list would make a proper answer look unknown. */
            buffer_fini(notes);
            return;
        }
    }
}

static void note_encrypted_values(struct thread_rules *thread) {
    const struct table *records = &thread->ids->table;
    for (size_t i = 0; i < records->capacity; i++) {
        const struct entry *id = records->slots[i];
        fingerprint value = !id                          ? 0
                            : id->space == SPACE_MESSAGE ? ((const struct message *)id)->encrypted
                            : id->space == SPACE_CALL    ? ((const struct item *)id)->encrypted
                                                         : 0;
        if (value) {
            notes_add(&thread->notes.encrypted, (struct thread_note){id->hash, value});
        }
    }
}

static void judge_strange_resume(struct thread_rules *thread, bool is_refused) {
    struct context *ctx = thread->ctx;
    if (is_refused) {
        report_unknown_entry(ctx, 0, slice_of(thread->strange_resume.id), true);
        judge_settled(ctx, 0, thread->strange_resume.open);
        findings_release(ctx, &ctx->findings.about_request);
    } else {
        thread->may_have_missed_turns = true;
    }
}

void thread_end_exchange(struct thread_rules *thread, int status, bool run_has_ended,
                         agui_outcome outcome) {
    struct context *ctx = thread->ctx;
    struct thread_notes *notes = &thread->notes;
    if (!thread->has_turn || is_lost(ctx, NEED_IDS)) {
        return;
    }
    notes->last_run_interrupted = outcome == AGUI_OUTCOME_INTERRUPT;
    notes->answered = outcome == AGUI_OUTCOME_SUCCESS ? notes->answered : 0;
    bool has_output = trail_add_response(&notes->trail, thread->ids, notes->last_run_interrupted);
    if (thread->strange_resume.is_waiting) {
        bool has_failed = run_has_ended ? outcome == AGUI_OUTCOME_RUN_ERROR
                                        : was_raised(ctx, CHECK_DROPPED_IN_RUN) ||
                                              was_raised(ctx, CHECK_DROPPED_OUTSIDE_RUN);
        judge_strange_resume(thread,
                             status_may_blame_request(status) || (has_failed && !has_output));
    }
    buffer_fini(&notes->encrypted);
    /* After a stream that failed the client, we cannot know what it kept. */
    notes->is_partial = !run_has_ended || ctx->findings.client_broke;
    if (notes->is_partial) {
        forget_last_run(notes);
    } else if (thread->ids->has_encrypted_value) {
        note_encrypted_values(thread);
    }
    thread_memory_put(thread->memory, &thread->turn, ctx->now.at, notes);
}
