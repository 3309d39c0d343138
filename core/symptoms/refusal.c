#include "core/symptoms/refusal.h"

#include "core/rules/transport.h"
#include "core/symptoms/refusal_excuse.h"

#include <stdio.h>

enum {
    HTTP_NOT_FOUND = 404,
    HTTP_METHOD_NOT_ALLOWED = 405,
    HTTP_NOT_ACCEPTABLE = 406,
    HTTP_CONFLICT = 409,
    HTTP_GONE = 410,
    HTTP_TOO_LARGE = 413,
    HTTP_UNSUPPORTED_TYPE = 415,
    HTTP_SERVER_ERROR = 500,
    HTTP_BAD_GATEWAY = 502,
};

void refusal_init(struct refusal_watch *watch, struct symptoms *symptoms,
                  struct thread_rules *thread) {
    *watch = (struct refusal_watch){.ctx = thread->ctx,
                                    .symptoms = symptoms,
                                    .thread = thread,
                                    .cause = {.ctx = thread->ctx},
                                    .error_text = buffer_with_limit(PHRASE_SEARCH_BYTES)};
}

void refusal_fini(struct refusal_watch *watch) {
    cause_fini(&watch->cause);
    buffer_fini(&watch->error_text);
}

/* ---- The request ---------------------------------------------------------------------------- */

enum { THREAD, RUN, SNAKE_THREAD, SNAKE_RUN, MESSAGES, RESUME, PROPS, MEMBERS };
static const char *const member_names[MEMBERS] = {"threadId", "runId",  "thread_id",     "run_id",
                                                  "messages", "resume", "forwardedProps"};

/* Other chat APIs have a thread_id and messages too, so all three must be there. */
static void recognise_snake_case(struct refusal_watch *watch, const struct jvalue found[MEMBERS]) {
    struct context *ctx = watch->ctx;
    bool has_thread = found[THREAD].kind == J_STRING;
    bool has_run = found[RUN].kind == J_STRING;
    watch->is_in_snake_case = found[MESSAGES].kind == J_ARRAY &&
                              (has_thread || found[SNAKE_THREAD].kind == J_STRING) &&
                              (has_run || found[SNAKE_RUN].kind == J_STRING);
    const char *key = member_names[has_thread ? SNAKE_RUN : SNAKE_THREAD];
    if (watch->is_in_snake_case &&
        cause_consider(&watch->cause, CAUSE_SNAKE_CASE, 0, slice_of(key))) {
        watch->cause.clue->pointer = pointer_format("/%s", key);
    }
    ctx->summary.asks_for_run |= watch->is_in_snake_case;
}

static bool has_warned_at_all(const struct context *ctx) {
    static const uint8_t none[sizeof ctx->findings.warned];
    return memcmp(ctx->findings.warned, none, sizeof none) != 0;
}

void refusal_on_request(struct refusal_watch *watch, struct jvalue body) {
    struct context *ctx = watch->ctx;
    struct chat *chat = watch->symptoms->chat;
    if (!watch->symptoms->are_on || ctx->summary.replay) {
        return;
    }
    if (!ctx->request_prefix) {
        struct slice method = JVALUE_PREFIX(jvalue_get(body, "method"));
        ctx->request_prefix = slice_is(method, "agent/run") ? "/body" : "";
    }
    struct jvalue input = *ctx->request_prefix ? jvalue_get(body, "body") : body;
    struct jvalue found[MEMBERS];
    jvalue_pick(input, MEMBERS, member_names, found);
    watch->is_explained = has_warned_at_all(ctx);
    watch->cause.accepted = watch->thread->notes.accepted;
    if (ctx->request_kind != REQUEST_RUN) {
        recognise_snake_case(watch, found);
        return;
    }
    cause_find_in_faults(&watch->cause, ctx, watch->thread, input);
    if (chat->count && !chat_is_lost(chat)) {
        /* LangGraph's own way to resume is older than the protocol's. */
        bool resumes = jvalue_has_items(found[RESUME]) ||
                       jvalue_exists(jvalue_get(jvalue_get(found[PROPS], "command"), "resume"));
        watch->cause.traits |= TRAIT_ANY_REQUEST;
        cause_find_in_history(&watch->cause, chat, found[MESSAGES], resumes);
    }
}

/* ---- The answer ----------------------------------------------------------------------------- */

/* Reasoning is no answer, but it shows that the model took the request. */
static bool has_output(const struct refusal_watch *watch) {
    const struct symptoms *symptoms = watch->symptoms;
    if (symptoms->delivery.has_output || symptoms->text.spoke_at) {
        return true;
    }
    const struct chat_message *message = NULL;
    TAILQ_FOREACH(message, &symptoms->chat->messages, link) {
        if (message->role == ROLE_REASONING && message->arrival.is_streamed) {
            return true;
        }
    }
    return false;
}

/* Once the client has failed or the chat is lost, output goes unnoticed. */
static bool can_see_output(const struct refusal_watch *watch) {
    return !watch->ctx->findings.client_stopped && !chat_is_lost(watch->symptoms->chat);
}

void refusal_on_run_error(struct refusal_watch *watch, const struct event *event) {
    if (!watch->cause.kind || watch->has_run_error) {
        return;
    }
    watch->has_run_error = true;
    struct context *ctx = watch->ctx;
    bool is_excused = false;
    bool blames_request = false;
    static const enum field fields[] = {FIELD_MESSAGE, FIELD_CODE};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        struct slice text = text_of(ctx, event_field(event, fields[i]));
        is_excused |= error_has_excuse(text);
        blames_request |= error_blames_request(text);
    }
    /* A RUN_ERROR with no run is how a busy thread answers. */
    is_excused |= ctx->summary.events == 1 && !blames_request;
    watch->has_failed_early = !is_excused && can_see_output(watch) && !has_output(watch);
}

void refusal_on_error_body(struct refusal_watch *watch, struct slice bytes) {
    struct buffer *text = &watch->error_text;
    if (watch->cause.kind) {
        buffer_append(text, slice_up_to(bytes, text->limit - text->size));
    }
}

void refusal_on_break(struct refusal_watch *watch) {
    if (watch->cause.kind && !watch->has_run_error) {
        watch->has_failed_early = can_see_output(watch) && !has_output(watch);
    }
}

static bool has_ended_well(const struct run *run) {
    return run->phase == RUN_CLOSED && run->outcome != AGUI_OUTCOME_RUN_ERROR;
}

void refusal_note_acceptance(struct refusal_watch *watch, const struct run *run) {
    if (watch->cause.traits & TRAIT_ANY_REQUEST && !chat_is_lost(watch->symptoms->chat) &&
        (has_ended_well(run) ? run->outcome != AGUI_OUTCOME_CANCELLED : has_output(watch))) {
        watch->thread->notes.accepted |= watch->cause.traits;
    }
}

static bool may_have_excuse(const struct refusal_watch *watch) {
    return watch->body_is_compressed || error_has_excuse(buffer_slice(&watch->error_text));
}

static bool status_fits_cause(const struct refusal_watch *watch, int status) {
    const struct cause *cause = &watch->cause;
    switch (status) {
    case HTTP_NOT_FOUND: /* a wrong path, or a thread that is gone or busy */
    case HTTP_GONE:
    case HTTP_CONFLICT:
        return false;
    case HTTP_METHOD_NOT_ALLOWED:
    case HTTP_NOT_ACCEPTABLE:
        return cause->kind == CAUSE_FAULT && cause->clue->pointer.size == 0;
    case HTTP_UNSUPPORTED_TYPE:
        return cause->kind == CAUSE_PART ||
               (cause->kind == CAUSE_FAULT && cause->clue->pointer.size == 0);
    case HTTP_TOO_LARGE:
        return cause->kind == CAUSE_PART;
    case HTTP_BAD_GATEWAY: /* also how an agent passes on its model provider's refusal */
        return cause->kind >= CAUSE_NO_RESULT && watch->error_text.size && !may_have_excuse(watch);
    default:
        /* The body of a 4xx may quote the chat, so its words are no excuse. */
        return status_may_blame_request(status) &&
               (status < HTTP_SERVER_ERROR || !may_have_excuse(watch));
    }
}

static void report_cause(struct context *ctx, const struct cause *cause, const char *how) {
    /* The cause's subject stands between `before` and `after`. */
    static const struct {
        enum check check;
        const char *before;
        const char *after;
    } texts[] = {
        [CAUSE_TEXT_PARTS] = {CHECK_REFUSED_FOR_NEW_KIND, "its content is a list of",
                              "parts, which the thread's successful requests lacked; have the "
                              "agent accept a list as well as a string"},
        [CAUSE_FAULT] =
            {CHECK_REFUSED_FOR_FAULT, "of what the note",
             "says of it, which strict agents do not forgive; repair that in the frontend"},
        [CAUSE_ROLE] = {CHECK_REFUSED_FOR_NEW_KIND, "it has a message with the role",
                        "that the thread's successful requests lacked; have the agent convert or "
                        "drop such messages"},
        [CAUSE_PART] = {CHECK_REFUSED_FOR_NEW_KIND, "it has a part of the type",
                        "that the thread's successful requests lacked; have the agent convert or "
                        "drop such parts"},
        [CAUSE_NO_RESULT] = {CHECK_REFUSED_FOR_HISTORY, "tool call",
                             "has no result, which model providers refuse; add a tool message for "
                             "it, or drop the call"},
        [CAUSE_SECOND_RESULT] = {CHECK_REFUSED_FOR_HISTORY, "tool call",
                                 "has two results, which model providers refuse; keep one"},
        [CAUSE_NO_CALL] = {CHECK_REFUSED_FOR_HISTORY, "the result for",
                           "follows no such tool call, which model providers refuse; send the "
                           "call before it, or drop the result"},
        [CAUSE_RESULT_APART] = {CHECK_REFUSED_FOR_HISTORY, "the result for",
                                "is apart from its call, which model providers refuse; put each "
                                "result right after the message that holds its call, and parallel "
                                "calls in one message"},
        [CAUSE_ARGUMENTS] = {CHECK_REFUSED_FOR_HISTORY, "the arguments of tool call",
                             "are not JSON, which agents and model providers refuse; repair them, "
                             "or drop the call and its result"},
        [CAUSE_SNAKE_CASE] = {CHECK_REFUSED_FOR_SNAKE_CASE, "keys such as",
                              "are in snake case; write them in camel case, as in threadId and "
                              "toolCallId"},
    };
    report(ctx, texts[cause->kind].check,
           about(cause->clue->tool, in_request(cause->clue->pointer.text)),
           "the user gets an error and no answer: the request fails %s, probably because %s %s "
           "%s",
           how, texts[cause->kind].before, show(slice_of(cause->clue->subject)).text,
           texts[cause->kind].after);
}

void judge_refusal(struct refusal_watch *watch, int status, const struct run *run) {
    struct context *ctx = watch->ctx;
    watch->lacks_contrast =
        watch->cause.needs_contrast && !watch->cause.accepted && !has_ended_well(run);
    bool has_failed = watch->has_failed_early && ctx->stage == STAGE_EVENTS &&
                      !has_ended_well(run) && !has_output(watch);
    if (!watch->cause.kind || !(has_failed || status_fits_cause(watch, status))) {
        return;
    }
    char how[32];
    snprintf(how, sizeof how, "with status %d", status);
    /* The verdict on a strange resume has come since the request. */
    if (!watch->is_explained && !has_warned(ctx, RULE_AGUI1702) &&
        !has_warned(ctx, RULE_AGUI1703)) {
        report_cause(ctx, &watch->cause,
                     !has_failed            ? how
                     : watch->has_run_error ? "with RUN_ERROR"
                                            : "with a broken connection");
    }
    findings_release(ctx, &ctx->findings.about_request);
}
