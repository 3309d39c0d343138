#include "core/base/iso8601.h"
#include "core/rules/rules.h"

/* Allows for clocks that differ. */
enum { EXPIRY_GRACE_MS = 60 * 1000 };

static void skip_thread_rules(agui_validator *v) {
    static const enum rule rules[] = {RULE_AGUI1002, RULE_AGUI1702, RULE_AGUI1703, RULE_AGUI1704,
                                      RULE_AGUI1806};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        skip_rule(v, SKIP_THREAD_ORDER, rules[i]);
    }
}

void thread_take_notes(agui_validator *v) {
    struct thread_link *link = &v->thread;
    struct run_ids ids = v->request.ids;
    if (!link->threads || !ids.thread || v->summary.replay || v->config->profile == PROFILE_0X) {
        return;
    }
    if (threads_take(link->threads, &link->turn, ids.thread, v->timing.now.at, &link->notes) !=
        TURN_IN_ORDER) {
        skip_thread_rules(v);
    }
    link->is_open = true;
    link->remembered = link->notes.remembered;
    if (ids.run && threads_has_run(link->threads, &link->turn, ids.run)) {
        report(v, CHECK_REQUEST_RUN_ID_REUSED,
               no_event(pointer_format("%s/runId", v->request.prefix).text),
               "runId %s belongs to a run that this thread already had; make a new one for every "
               "request, retries and resumes included",
               show(slice_of(v->summary.run_id)).text);
    }
}

bool thread_lost_value(const agui_validator *v, const struct entry *id, fingerprint encrypted) {
    const struct thread_note *note = notes_find(&v->thread.notes.encrypted, id->hash);
    return note && note->value != encrypted;
}

/* Returns whether the entry settles a remembered interrupt. */
static bool judge_resume_entry(agui_validator *v, const struct jwalk *entry) {
    const struct buffer *interrupts = &v->thread.notes.interrupts;
    struct jvalue id = jvalue_get(entry->value, "interruptId");
    bool is_new = false;
    if (!ids_get(v, SPACE_RESUME, id, sizeof(struct entry), &is_new)) {
        return false;
    }
    const struct thread_note *note = notes_find(interrupts, fingerprint_of(v, id));
    if (!is_new || (!note && notes_count(interrupts))) {
        struct pointer pointer =
            pointer_format("%s/resume/%zu/interruptId", v->request.prefix, entry->index);
        report(v, CHECK_RESUME_UNKNOWN_INTERRUPT, no_event(pointer.text),
               "the resume entry for %s %s; send one entry for each id in that run's outcome",
               jvalue_show(id).text,
               is_new ? "names no interrupt of the thread's last interrupted run"
                      : "repeats an earlier one for the interrupted run");
        return false;
    }
    if (note && note->value && v->thread.unix_ms - EXPIRY_GRACE_MS > (int64_t)note->value &&
        jvalue_is(jvalue_get(entry->value, "status"), "resolved")) {
        struct pointer pointer =
            pointer_format("%s/resume/%zu/status", v->request.prefix, entry->index);
        report(v, CHECK_RESUME_EXPIRED, no_event(pointer.text),
               "interrupt %s has expired; send the status 'cancelled' for it",
               jvalue_show(id).text);
    }
    return note != NULL;
}

void judge_resume(agui_validator *v, struct jvalue resume) {
    const struct thread_notes *notes = &v->thread.notes;
    size_t settled = 0;
    for (struct jwalk walk = jwalk_items(resume); jwalk_next(&walk);) {
        settled += judge_resume_entry(v, &walk);
    }
    size_t open = notes_count(&notes->interrupts);
    if (notes->last_run_interrupted && settled < open && !v->skips.ids_lost) {
        report(v, CHECK_RESUME_INCOMPLETE,
               no_event(pointer_format("%s/resume", v->request.prefix).text),
               "resume settles %zu of the %zu interrupts that ended the thread's last run; add an "
               "entry for each, with the status 'cancelled' to abandon it",
               settled, open);
    }
}

void thread_note_run(agui_validator *v) {
    if (v->thread.is_open && v->run.ids.run) {
        threads_add_run(v->thread.threads, &v->thread.turn, v->run.ids.run);
    }
}

void thread_note_interrupts(agui_validator *v, struct jvalue interrupts) {
    struct buffer *notes = &v->thread.notes.interrupts;
    buffer_fini(notes);
    for (struct jwalk walk = jwalk_items(interrupts); v->thread.is_open && jwalk_next(&walk);) {
        struct jprefix storage;
        int64_t expiry =
            iso8601_unix_ms(jvalue_prefix(jvalue_get(walk.value, "expiresAt"), &storage));
        struct thread_note note = {fingerprint_of(v, jvalue_get(walk.value, "id")),
                                   expiry > 0 ? (uint64_t)expiry : 0};
        if (!note.id || (!notes_find(notes, note.id) && !notes_add(notes, note))) {
            /* Part of the list would make a proper answer look unknown. */
            buffer_fini(notes);
            return;
        }
    }
}

static void note_encrypted_values(agui_validator *v) {
    const struct table *ids = &v->ids.table;
    for (size_t i = 0; i < ids->capacity; i++) {
        const struct entry *id = ids->slots[i];
        fingerprint value = !id                          ? 0
                            : id->space == SPACE_MESSAGE ? ((const struct message *)id)->encrypted
                            : id->space == SPACE_CALL    ? ((const struct item *)id)->encrypted
                                                         : 0;
        if (value) {
            notes_add(&v->thread.notes.encrypted, (struct thread_note){id->hash, value});
        }
    }
}

/* After a stream that failed the client or had no proper end, we cannot know what it kept. */
void thread_leave_notes(agui_validator *v) {
    struct thread_link *link = &v->thread;
    if (!link->is_open || v->run.phase != RUN_CLOSED || v->skips.ids_lost ||
        v->findings.client_broke) {
        return;
    }
    link->notes.last_run_interrupted = v->run.outcome == AGUI_OUTCOME_INTERRUPT;
    buffer_fini(&link->notes.encrypted);
    if (v->stream.has_encrypted_value) {
        note_encrypted_values(v);
    }
    threads_put(link->threads, &link->turn, v->timing.now.at, &link->notes);
}

void thread_close_request(agui_validator *v) {
    struct thread_link *link = &v->thread;
    if (link->threads && request_may_hide_run(&v->request)) {
        threads_reserve_turn(link->threads, &link->turn, v->request.skipped_thread);
    } else if (!link->is_open) {
        thread_end_turn(v);
    }
}

void thread_doubt_if_unread(agui_validator *v) {
    if (v->thread.threads && v->request.unread) {
        threads_doubt_agent(v->thread.threads, &v->thread.turn);
        thread_end_turn(v);
    }
}

void thread_end_turn(agui_validator *v) {
    if (v->thread.threads) {
        threads_end_turn(v->thread.threads, &v->thread.turn);
    }
}
