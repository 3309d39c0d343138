#include "core/rules/thread.h"

#include "core/base/iso8601.h"

/* Allows for clocks that differ. */
enum { EXPIRY_GRACE_MS = 60 * 1000 };

void thread_take_notes(struct thread_rules *thread, fingerprint thread_id, fingerprint run_id) {
    if (!thread->memory || !thread_id || thread->ctx->summary.replay ||
        thread->ctx->config->profile == PROFILE_0X) {
        return;
    }
    if (thread_memory_take(thread->memory, &thread->turn, thread_id, thread->ctx->now.at,
                           &thread->notes) != TURN_IN_ORDER) {
        skip_part_of(thread->ctx, SKIP_THREAD_ORDER, NEED_PREVIOUS_EXCHANGE);
    }
    thread->has_turn = true;
    thread->remembered = thread->notes.remembered;
    if (run_id && thread_memory_has_run(thread->memory, &thread->turn, run_id)) {
        report(thread->ctx, CHECK_REQUEST_RUN_ID_REUSED, in_request("/runId"),
               "runId %s belongs to a run that this thread already had; make a new one for every "
               "request, retries and resumes included",
               show(slice_of(thread->ctx->summary.run_id)).text);
    }
}

bool thread_lost_value(const struct thread_rules *thread, const struct entry *id,
                       fingerprint encrypted) {
    const struct thread_note *note = notes_find(&thread->notes.encrypted, id->hash);
    return note && note->value != encrypted;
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
        struct pointer pointer = pointer_format("/resume/%zu/interruptId", entry->index);
        report(thread->ctx, CHECK_RESUME_UNKNOWN_INTERRUPT, in_request(pointer.text),
               "the resume entry for %s %s; send one entry for each id in that run's outcome",
               jvalue_show(id).text,
               is_new ? "names no interrupt of the thread's last interrupted run"
                      : "repeats an earlier one for the interrupted run");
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
    const struct thread_notes *notes = &thread->notes;
    size_t settled = 0;
    for (struct jwalk walk = jwalk_items(resume); jwalk_next(&walk);) {
        settled += judge_resume_entry(thread, &walk);
    }
    size_t open = notes_count(&notes->interrupts);
    thread->resumes_unknown_run = !open && jvalue_has_items(resume);
    if (notes->last_run_interrupted && settled < open && !is_lost(thread->ctx, NEED_IDS)) {
        report(thread->ctx, CHECK_RESUME_INCOMPLETE, in_request("/resume"),
               "resume settles %zu of the %zu interrupts that ended the thread's last run; add an "
               "entry for each, with the status 'cancelled' to abandon it",
               settled, open);
    }
}

void thread_note_run(struct thread_rules *thread, fingerprint run_id) {
    if (thread->has_turn && run_id) {
        thread_memory_add_run(thread->memory, &thread->turn, run_id);
    }
}

void thread_note_interrupts(struct thread_rules *thread, struct jvalue interrupts) {
    struct buffer *notes = &thread->notes.interrupts;
    buffer_fini(notes);
    for (struct jwalk walk = jwalk_items(interrupts); thread->has_turn && jwalk_next(&walk);) {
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

/* After a stream that failed the client, we cannot know what it kept. */
void thread_leave_notes(struct thread_rules *thread, agui_outcome outcome) {
    if (!thread->has_turn || is_lost(thread->ctx, NEED_IDS) || thread->ctx->findings.client_broke) {
        return;
    }
    thread->notes.last_run_interrupted = outcome == AGUI_OUTCOME_INTERRUPT;
    buffer_fini(&thread->notes.encrypted);
    if (thread->ids->has_encrypted_value) {
        note_encrypted_values(thread);
    }
    thread_memory_put(thread->memory, &thread->turn, thread->ctx->now.at, &thread->notes);
}
