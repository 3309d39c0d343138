/* The causes of a refusal that lie in the request's messages. Model providers want each call's
 * result right after it, and its arguments to be JSON. */
#include "core/json/scan.h"
#include "core/symptoms/lookup.h"
#include "core/symptoms/refusal_cause.h"

/* An assistant's message, and the results that follow it. */
struct round {
    const struct chat_message *holder; /* NULL once any other message has come */
    size_t index;
    bool has_result;
};

struct unanswered {
    const struct chat_id *id; /* NULL if there is none */
    size_t message;
    size_t call;
    bool has_question_after;
};

struct review {
    struct cause *cause;
    struct chat *chat;
    struct lookup calls; /* two numbers for each id; see the keys below */
    size_t index;        /* of the message at hand */
    struct round round;
    struct unanswered unanswered;
    bool has_speaker; /* so far */
    bool has_assistant;
};

/* Gives the index, plus 1, of the latest message that has a call with this id. */
static fingerprint holder_key(const struct chat_id *id) {
    return id->entry.hash;
}

/* Gives how many of that message's calls with this id have no result yet. */
static fingerprint waiting_key(const struct chat_id *id) {
    return ~id->entry.hash | 1;
}

static void review_parts(struct review *review, struct jvalue content) {
    static const char *const types[] = {"image", "audio", "video", "document", "binary"};
    for (struct jwalk part = jwalk_items(content); jwalk_next(&part);) {
        struct slice type = JVALUE_PREFIX(jvalue_get(part.value, "type"));
        if (cause_consider(review->cause, slice_is(type, "text") ? CAUSE_TEXT_PARTS : CAUSE_PART,
                           slice_find(type, types, COUNT_OF(types)), type)) {
            review->cause->clue->pointer =
                pointer_format("/messages/%zu/content/%zu", review->index, part.index);
        }
    }
}

static void review_arguments(struct review *review, struct jvalue calls) {
    struct context *ctx = review->chat->ctx;
    for (struct jwalk call = jwalk_items(calls); jwalk_next(&call);) {
        struct jvalue function = jvalue_get(call.value, "function");
        struct slice text = slice_trim(text_of(ctx, jvalue_get(function, "arguments")));
        enum scan_status status =
            text.size ? scan_json(text, limit_of(ctx, AGUI_LIMIT_NESTING)).status : SCAN_OK;
        if (status == SCAN_TOO_DEEP) {
            skip_silently(ctx, SKIP_NESTING, NEED_CONVERSATION);
        } else if (status != SCAN_OK &&
                   cause_consider(review->cause, CAUSE_ARGUMENTS, 0,
                                  JVALUE_PREFIX(jvalue_get(call.value, "id")))) {
            review->cause->clue->tool = fingerprint_of(ctx, jvalue_get(function, "name"));
            review->cause->clue->pointer = pointer_format(
                "/messages/%zu/toolCalls/%zu/function/arguments", review->index, call.index);
        }
    }
}

static void begin_round(struct review *review, const struct chat_message *holder) {
    review->round = (struct round){holder, review->index, false};
    for (const struct chat_call *call = STAILQ_FIRST(&holder->calls); call;
         call = STAILQ_NEXT(call, link)) {
        bool is_repeated = lookup_set(&review->calls, holder_key(call->id), review->index + 1) ==
                           review->index + 1;
        fingerprint waiting = waiting_key(call->id);
        lookup_set(&review->calls, waiting,
                   is_repeated ? lookup_get(&review->calls, waiting) + 1 : 1);
    }
}

static void end_round(struct review *review) {
    const struct chat_message *holder = review->round.holder;
    size_t position = 0;
    for (const struct chat_call *call = holder ? STAILQ_FIRST(&holder->calls) : NULL;
         call && !review->unanswered.id; call = STAILQ_NEXT(call, link), position++) {
        if (lookup_get(&review->calls, waiting_key(call->id))) {
            review->unanswered =
                (struct unanswered){call->id, review->round.index, position, false};
            cause_note_trait(review->cause, CAUSE_NO_RESULT);
        }
    }
    review->round.holder = NULL;
}

static void review_result(struct review *review, const struct chat_id *call) {
    size_t holder = lookup_get(&review->calls, holder_key(call));
    size_t waiting = lookup_get(&review->calls, waiting_key(call));
    bool is_in_round = review->round.holder && holder == review->round.index + 1;
    enum cause_kind kind = !holder        ? CAUSE_NO_CALL
                           : !waiting     ? CAUSE_SECOND_RESULT
                           : !is_in_round ? CAUSE_RESULT_APART
                                          : CAUSE_NONE;
    review->round.has_result |= is_in_round;
    if (waiting) {
        lookup_set(&review->calls, waiting_key(call), waiting - 1);
    }
    /* A frontend that sends only what is new begins with results, and has nothing of the agent's.
     */
    if (kind == CAUSE_NO_CALL && !review->has_speaker && !review->has_assistant) {
        cause_note_trait(review->cause, kind);
    } else if (kind && cause_consider(review->cause, kind, 0, call->entry.key)) {
        review->cause->clue->tool = tool_of(call);
        review->cause->clue->pointer = pointer_format("/messages/%zu", review->index);
    }
}

static void review_pairing(struct review *review, const struct chat_message *message) {
    struct unanswered *unanswered = &review->unanswered;
    if (message->answers) {
        review_result(review, message->answers);
    }
    /* Agents leave reasoning and activities out, or fold them into their neighbours. */
    if (message->role == ROLE_TOOL || message->role == ROLE_REASONING ||
        message->role == ROLE_ACTIVITY) {
        return;
    }
    /* The agent has answered a later question in spite of that call. */
    if (message->role == ROLE_ASSISTANT && unanswered->has_question_after) {
        *unanswered = (struct unanswered){0};
    }
    end_round(review);
    unanswered->has_question_after |= unanswered->id && message->role == ROLE_USER;
    review->has_speaker |= message->role == ROLE_USER;
    if (message->role == ROLE_ASSISTANT) {
        begin_round(review, message);
    }
}

static void review_message(struct review *review, const struct chat_message *message,
                           struct jvalue source) {
    bool is_usual =
        message->role == ROLE_USER || message->role == ROLE_ASSISTANT || message->role == ROLE_TOOL;
    if (!is_usual && cause_consider(review->cause, CAUSE_ROLE, message->role,
                                    slice_of(role_names[message->role]))) {
        review->cause->clue->pointer = pointer_format("/messages/%zu/role", review->index);
    }
    if (message->has_parts || message->role == ROLE_TOOL) {
        review_parts(review, jvalue_get(source, "content"));
    }
    if (!STAILQ_EMPTY(&message->calls)) {
        review_arguments(review, jvalue_get(source, "toolCalls"));
    }
    review_pairing(review, message);
}

static void review_unanswered(struct review *review, bool resumes) {
    const struct unanswered *unanswered = &review->unanswered;
    /* Calls at the very end may await a resume that a framework sends in its own way. */
    bool may_await = !unanswered->id && !review->round.has_result;
    end_round(review);
    if (unanswered->id && !resumes && !may_await &&
        cause_consider(review->cause, CAUSE_NO_RESULT, 0, unanswered->id->entry.key)) {
        review->cause->clue->tool = tool_of(unanswered->id);
        review->cause->clue->pointer =
            pointer_format("/messages/%zu/toolCalls/%zu", unanswered->message, unanswered->call);
    }
}

void cause_find_in_history(struct cause *cause, struct chat *chat, struct jvalue messages,
                           bool resumes) {
    struct review review = {.cause = cause, .chat = chat};
    const struct chat_message *message = NULL;
    size_t calls = 0;
    TAILQ_FOREACH(message, &chat->messages, link) {
        review.has_assistant |= message->role == ROLE_ASSISTANT;
        for (const struct chat_call *call = STAILQ_FIRST(&message->calls); call;
             call = STAILQ_NEXT(call, link)) {
            calls++;
        }
    }
    if (lookup_init(&review.calls, chat, 2 * calls)) {
        struct cause before = *cause;
        struct jwalk walk = jwalk_items(messages);
        for (message = TAILQ_FIRST(&chat->messages); message && jwalk_next(&walk);
             message = TAILQ_NEXT(message, link)) {
            review.index = walk.index;
            review_message(&review, message, walk.value);
        }
        review_unanswered(&review, resumes);
        /* The chat has dropped a malformed message, so the two lists were out of step. */
        *cause = jwalk_next(&walk) ? before : *cause;
    }
    lookup_fini(&review.calls);
}
