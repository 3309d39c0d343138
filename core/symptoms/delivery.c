#include "core/symptoms/delivery.h"

#include "core/symptoms/phrases.h"

/* With these, LangGraph, Mastra and Microsoft Agent Framework ask the user and end in success. */
static const char *const asking_names[] = {"on_interrupt", "function_approval_request",
                                           "request_info"};

static bool is_refusal(struct jvalue payload) {
    static const char *const names[] = {"approved", "accepted", "confirmed"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(payload, COUNT_OF(names), names, found);
    bool refuses = jvalue_is_false(payload);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        refuses |= jvalue_is_false(found[i]);
    }
    return refuses;
}

struct answers {
    bool has_resolved;
    bool approves_all;
};

/* Where the interrupt has the id of its call, the resume itself is the call's result. */
static struct answers read_resume(struct ids *ids, struct jvalue resume) {
    enum { ID, STATUS, PAYLOAD };
    static const char *const names[] = {"interruptId", "status", "payload"};
    struct answers answers = {false, jvalue_has_items(resume)};
    for (struct jwalk walk = jwalk_items(resume); jwalk_next(&walk);) {
        struct jvalue found[COUNT_OF(names)];
        jvalue_pick(walk.value, COUNT_OF(names), names, found);
        bool is_resolved = jvalue_is(found[STATUS], "resolved");
        answers.has_resolved |= is_resolved;
        answers.approves_all &=
            is_resolved && !is_refusal(found[PAYLOAD]) && !item_find(ids, SPACE_CALL, found[ID]);
    }
    return answers;
}

static const struct chat_id *find_waiting_call(const struct chat *chat) {
    for (const struct chat_message *at = TAILQ_LAST(&chat->messages, chat_list);
         at && chat_is_in_this_turn(chat, at); at = TAILQ_PREV(at, chat_list, link)) {
        for (const struct chat_call *call = STAILQ_FIRST(&at->calls); call;
             call = STAILQ_NEXT(call, link)) {
            if (!call->id->result) {
                return call->id;
            }
        }
    }
    return NULL;
}

void delivery_on_request(struct delivery *delivery, struct jvalue resume) {
    const struct chat_message *last = TAILQ_LAST(&delivery->chat->messages, chat_list);
    while (last && last->role != ROLE_USER && last->role != ROLE_ASSISTANT &&
           last->role != ROLE_TOOL) {
        last = TAILQ_PREV(last, chat_list, link);
    }
    struct answers answers = read_resume(delivery->calls->ids, resume);
    bool only_cancels = jvalue_has_items(resume) && !answers.has_resolved;
    delivery->is_asked_for = delivery->chat->count > 0;
    delivery->is_owed = last && (last->role == ROLE_USER || answers.has_resolved ||
                                 (last->role == ROLE_TOOL && !only_cancels));
    delivery->approved = answers.approves_all ? find_waiting_call(delivery->chat) : NULL;
}

void delivery_on_custom(struct delivery *delivery, const struct event *event) {
    struct slice name = JVALUE_PREFIX(event_field(event, FIELD_NAME));
    delivery->has_asked |=
        slice_find(name, asking_names, COUNT_OF(asking_names)) < COUNT_OF(asking_names);
}

/* Some agents ask for approval by a frontend tool, and run their own call once that has answered.
 */
static bool asks_for_approval(const struct context *ctx, const struct item *call) {
    static const char *const words[] = {" confirm", " approv", " consent"};
    return !call->run.answered && call_is_frontend(ctx, call) &&
           has_phrase(call->tool->entry.key, words, COUNT_OF(words));
}

static void judge_call(const struct delivery *delivery, const struct item *item, bool may_wait) {
    struct context *ctx = delivery->chat->ctx;
    const struct chat_id *id = item->in_chat;
    if (item->run.answered || !id || !id->call || id->result || id == delivery->approved) {
        return;
    }
    if (!call_is_frontend(ctx, item)) {
        if (delivery->calls->tools_known && !may_wait &&
            first_time_for(ctx, item->tool_name, CHECK_BACKEND_CALL_UNANSWERED)) {
            report(ctx, CHECK_BACKEND_CALL_UNANSWERED,
                   about(item->tool_name, in_chat(item->opened_at, here(NULL))),
                   "the card of tool call %s spins for ever: the run succeeds without its result, "
                   "and the frontend has no such tool to run; send a TOOL_CALL_RESULT",
                   show(id->entry.key).text);
        }
    } else if (jvalue_exists(item->run.lacks) && id->call->is_as_streamed &&
               first_time_for(ctx, item->tool_name, CHECK_ARGUMENT_MISSING)) {
        report(ctx, CHECK_ARGUMENT_MISSING,
               about(item->tool_name,
                     in_chat(item->opened_at, untyped(site_at(&item->closed_at, NULL)))),
               "the frontend cannot run or draw tool call %s, as it lacks %s, which %s requires; "
               "send all of the arguments in TOOL_CALL_ARGS before the call ends",
               show(id->entry.key).text, jvalue_show(item->run.lacks).text,
               show(item->tool->entry.key).text);
    }
}

void judge_delivery(const struct delivery *delivery) {
    struct context *ctx = delivery->chat->ctx;
    const struct chat_id *approved = delivery->approved;
    if (!delivery->is_asked_for) {
        return;
    }
    if (delivery->is_owed && !delivery->has_output && !delivery->has_asked) {
        report(
            ctx, CHECK_NO_OUTPUT, once(in_chat(NO_EVENT, here(NULL))),
            "the user gets no answer and no error: the run succeeds with no text, call, activity "
            "or change of state; send RUN_ERROR if the model failed or returned nothing");
        return;
    }
    /* A snapshot that lost output may have lost the result, or the request for approval. */
    bool may_wait = delivery->has_asked || was_raised(ctx, CHECK_SNAPSHOT_LOSES_OUTPUT);
    for (const struct item *item = STAILQ_FIRST(&delivery->calls->in_run); item && !may_wait;
         item = STAILQ_NEXT(item, call_link)) {
        may_wait = asks_for_approval(ctx, item);
    }
    if (approved && approved->call && !approved->result && !may_wait) {
        report(ctx, CHECK_APPROVED_CALL_UNANSWERED,
               about(tool_of(approved), once(in_chat(NO_EVENT, here(NULL)))),
               "the card of tool call %s spins for ever: it was approved, and the run succeeds "
               "without its result; send a TOOL_CALL_RESULT with that toolCallId",
               show(approved->entry.key).text);
    }
    for (const struct item *item = STAILQ_FIRST(&delivery->calls->in_run); item;
         item = STAILQ_NEXT(item, call_link)) {
        judge_call(delivery, item, may_wait);
    }
}
