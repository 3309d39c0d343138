#include "core/rules/thread_trail.h"

/* The value of a mark. */
enum mark_origin {
    MARK_HELD,
    MARK_OUTPUT,  /* text or a call of the response, which every client keeps */
    MARK_AWAITED, /* a result that the client may add */
};

/* As a trail's question, it matches no message: the frontend does not send its history. */
#define NO_HISTORY ((fingerprint)1)

enum { ID, ROLE, CONTENT, CALLS, ANSWERS, MEMBERS };
static const char *const member_names[MEMBERS] = {"id", "role", "content", "toolCalls",
                                                  "toolCallId"};

/* The hash that the id's record has, whether or not there is one yet. */
static fingerprint mark_of(struct context *ctx, enum id_space space, struct jvalue id) {
    struct slice text = text_of(ctx, id);
    return text.data ? table_probe(&ctx->hash_key, space, text).hash : 0;
}

/* Clients and agents rename results, so one goes by its call. */
static fingerprint result_mark(fingerprint call) {
    return ~call;
}

/* One that does not fit makes the next request look broken, which can only hide a finding. */
static void add_mark(struct thread_trail *trail, fingerprint mark, enum mark_origin origin) {
    notes_add(&trail->marks, (struct thread_note){mark, origin});
}

/* Calls `visit` with each mark of a message that is not the user's. */
static void visit_marks(struct context *ctx, const struct jvalue message[MEMBERS],
                        void (*visit)(void *user, fingerprint mark), void *user) {
    if (jvalue_is(message[ROLE], "system") || jvalue_is(message[ROLE], "developer")) {
        return;
    }
    if (jvalue_is(message[ROLE], "tool")) {
        visit(user, result_mark(mark_of(ctx, SPACE_CALL, message[ANSWERS])));
        return;
    }
    /* A client makes up the id of a message that only holds calls. */
    if (jvalue_is_nonempty_string(message[CONTENT]) || !jvalue_has_items(message[CALLS])) {
        visit(user, mark_of(ctx, SPACE_MESSAGE, message[ID]));
    }
    for (struct jwalk call = jwalk_items(message[CALLS]); jwalk_next(&call);) {
        visit(user, mark_of(ctx, SPACE_CALL, jvalue_get(call.value, "id")));
    }
}

/* What a request holds after the trail's question. */
struct comparison {
    struct buffer marks; /* each is crossed off as it is found, since ids such as call_0 recur */
    bool has_question;
    bool has_output;
    bool has_stranger;
    bool has_new_result;
    size_t new_questions;
};

static struct thread_note *cross_off(struct comparison *found, fingerprint mark) {
    struct thread_note *note = mark ? (struct thread_note *)notes_find(&found->marks, mark) : NULL;
    if (note) {
        note->id = 0;
    }
    return note;
}

static void compare_mark(void *comparison, fingerprint mark) {
    struct comparison *found = comparison;
    const struct thread_note *note = found->has_stranger ? NULL : cross_off(found, mark);
    found->has_stranger |= !note;
    found->has_output |= note && note->value == MARK_OUTPUT;
    found->has_new_result |= note && note->value == MARK_AWAITED;
}

static void hold_mark(void *trail, fingerprint mark) {
    add_mark(trail, mark, MARK_HELD);
}

static bool lacks_output(const struct comparison *found) {
    const struct thread_note *marks = (const struct thread_note *)found->marks.data;
    for (size_t i = 0; !found->has_output && i < notes_count(&found->marks); i++) {
        if (marks[i].value == MARK_OUTPUT) {
            return true;
        }
    }
    return false;
}

static enum continuity continuity_of(const struct comparison *found, fingerprint question,
                                     bool resumes, bool resumes_other_run) {
    if (found->has_stranger) {
        return CONTINUITY_BROKEN;
    }
    /* Each of these begins a run, so with two of them there may have been one more. */
    size_t openers = found->new_questions + found->has_new_result + resumes_other_run;
    bool regenerates = question && !openers && !resumes;
    return !found->has_question || lacks_output(found) || openers > 1 || regenerates
               ? CONTINUITY_UNCLEAR
               : CONTINUITY_SHOWN;
}

enum continuity trail_follow(struct thread_trail *trail, struct context *ctx,
                             struct jvalue messages, bool resumes, bool resumes_other_run) {
    fingerprint question = trail->question;
    struct comparison found = {.marks = trail->marks, .has_question = !question};
    struct jwalk last_turn = jwalk_items(messages);
    struct jvalue message[MEMBERS];
    *trail =
        (struct thread_trail){.question = resumes && !jvalue_has_items(messages) ? NO_HISTORY : 0};
    for (struct jwalk walk = last_turn; jwalk_next(&walk);) {
        jvalue_pick(walk.value, MEMBERS, member_names, message);
        if (jvalue_is(message[ROLE], "user")) {
            trail->question = mark_of(ctx, SPACE_MESSAGE, message[ID]);
            last_turn = walk;
            found.new_questions += found.has_question && found.new_questions < 2 &&
                                   !cross_off(&found, trail->question);
            found.has_question |= trail->question == question;
        } else if (found.has_question && !found.has_stranger) {
            visit_marks(ctx, message, compare_mark, &found);
        }
        if (!trail->question && jvalue_is(message[ROLE], "tool")) {
            trail->question = NO_HISTORY;
        }
    }
    while (jwalk_next(&last_turn)) {
        jvalue_pick(last_turn.value, MEMBERS, member_names, message);
        visit_marks(ctx, message, hold_mark, trail);
    }
    enum continuity continuity = continuity_of(&found, question, resumes, resumes_other_run);
    buffer_fini(&found.marks);
    return continuity;
}

static bool add_message(struct thread_trail *trail, const struct message *message) {
    if (message->first_used_at == NO_EVENT) {
        return false;
    }
    bool is_text = message->kind == MESSAGE_TEXT;
    add_mark(trail,
             message->kind == MESSAGE_RESULT ? result_mark(message->answers) : message->entry.hash,
             is_text ? MARK_OUTPUT : MARK_HELD);
    return is_text;
}

static bool add_call(struct thread_trail *trail, const struct item *call, bool was_interrupted) {
    bool is_streamed = call->opened_at != NO_EVENT;
    /* Those of the request count as closed, and those of a snapshot do not. */
    bool is_new = is_streamed || !call->was_closed;
    if (is_new) {
        add_mark(trail, call->entry.hash, MARK_OUTPUT);
    }
    /* After an interrupt, the result of a backend's call shows that the run was resumed. */
    if (call->tool ? is_streamed || !call->has_answer : !was_interrupted && !call->has_answer) {
        add_mark(trail, result_mark(call->entry.hash), MARK_AWAITED);
    }
    return is_new;
}

bool trail_add_response(struct thread_trail *trail, const struct ids *ids, bool was_interrupted) {
    bool has_output = false;
    for (size_t i = 0; i < ids->table.capacity; i++) {
        const struct entry *id = ids->table.slots[i];
        if (id && id->space == SPACE_MESSAGE) {
            has_output |= add_message(trail, (const struct message *)id);
        } else if (id && id->space == SPACE_CALL) {
            has_output |= add_call(trail, (const struct item *)id, was_interrupted);
        }
    }
    return has_output;
}
