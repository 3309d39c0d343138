/* What is particular to tool calls: their parents, their results, and who is to answer them. */
#include "core/a2ui/a2ui.h"
#include "core/rules/rules.h"

enum { EVERY_RUN = -1 };

void tools_add(agui_validator *v, struct jvalue tools, bool for_this_run_only) {
    for (struct jwalk walk = jwalk_items(tools); jwalk_next(&walk);) {
        struct mark *tool =
            ids_get(v, SPACE_TOOL, jvalue_get(walk.value, "name"), sizeof *tool, NULL);
        if (tool) {
            tool->value = for_this_run_only ? (int64_t)v->run.serial : EVERY_RUN;
        }
    }
}

bool call_is_frontend(const agui_validator *v, const struct item *call) {
    return call->tool &&
           (call->tool->value == EVERY_RUN || call->tool->value == (int64_t)v->run.serial);
}

void call_enlist(agui_validator *v, struct item *call) {
    if (!call->run.listed_call) {
        call->run.listed_call = true;
        call->run.is_new_call = !call->was_closed;
        STAILQ_INSERT_TAIL(&v->open.calls, call, call_link);
    }
}

static void judge_parent_owner(agui_validator *v, struct item *call, const struct message *parent,
                               const struct owner *tag) {
    const struct owner *parents = parent->text_claim.owner;
    bool is_claimed = call->claim->run == v->run.serial;
    const struct owner *calls = tag ? tag : is_claimed ? call->claim->owner : parents;
    if (calls != parents && !call->run.owner_reported) {
        call->run.owner_reported = true;
        report(v, CHECK_OWNER_MISMATCH_OTHER, here(v, "/subagentRunId"),
               "tool call %s belongs to %s, but its parent message %s to %s; tag both alike",
               show(call->entry.key).text, owner_show(calls).text, show(parent->entry.key).text,
               owner_show(parents).text);
    }
}

static struct owner *judge_parent(agui_validator *v, struct item *call, const struct event *event,
                                  struct owner *tag) {
    struct message *parent = message_get(v, event_field(event, FIELD_PARENT_MESSAGE_ID));
    if (!parent) {
        return tag;
    }
    if (!parent->can_be_parent && first_in_run(v, RULE_AGUI208, event->type, NO_SLICE)) {
        report(
            v, CHECK_PARENT_MESSAGE_UNKNOWN, here(v, "/parentMessageId"),
            "tool call %s names the parent %s, which no message has; clients create it, so check "
            "only that the id is the one you meant",
            show(call->entry.key).text, show(parent->entry.key).text);
    }
    parent->can_be_parent = true;
    if (parent->text_claim.run != v->run.serial) {
        return tag;
    }
    judge_parent_owner(v, call, parent, tag);
    return tag ? tag : parent->text_claim.owner;
}

struct owner *call_start(agui_validator *v, struct item *call, const struct event *event,
                         struct owner *tag) {
    struct jvalue name = event_field(event, FIELD_TOOL_CALL_NAME);
    call->tool = ids_find(v, SPACE_TOOL, name);
    a2ui_on_call_start(v, call, name);
    call->run.excused |= name.kind != J_STRING;
    return judge_parent(v, call, event, tag);
}

static void judge_answered_call(agui_validator *v, const struct item *call) {
    struct site site = related_to(call->opened_at, here(v, "/toolCallId"));
    if (call->run.silent) {
        return;
    }
    if (call->run.open) {
        report(v, CHECK_RESULT_BEFORE_END, site,
               "the result of tool call %s comes while the call is open; send TOOL_CALL_END first",
               show(call->entry.key).text);
    }
    if (call->run.is_new_call && call_is_frontend(v, call) && !call->run.answered) {
        report(v, CHECK_FRONTEND_CALL_ANSWERED, resting_on_request(site),
               "the agent answers call %s to the frontend tool %s; send no result, and end the run "
               "so that the application can",
               show(call->entry.key).text, show(call->tool->entry.key).text);
    }
}

void on_tool_call_result(agui_validator *v, const struct event *event, struct owner *tag) {
    struct jvalue id = event_string(event, FIELD_TOOL_CALL_ID);
    struct item *call = item_find(v, SPACE_CALL, id);
    if (call) {
        judge_answered_call(v, call);
    } else if (jvalue_exists(id)) {
        bool history_is_whole = v->request.has_whole_history;
        report(v, history_is_whole ? CHECK_RESULT_FOR_UNKNOWN_CALL : CHECK_RESULT_FOR_UNSEEN_CALL,
               resting_on_request(here(v, "/toolCallId")),
               "the result answers tool call %s, which %s; use the id from its TOOL_CALL_START",
               jvalue_show(id).text,
               history_is_whole ? "is neither in this stream nor in the request"
                                : "is not in this stream, though an earlier one may have had it");
        call = item_get(v, SPACE_CALL, id);
    }
    if (call) {
        call->run.answered = true;
        call->has_answer |= !call->run.listed_call;
    }
    struct message *message = message_get(v, event_field(event, FIELD_MESSAGE_ID));
    if (message) {
        claim_set(v, &message->text_claim, tag);
        message_use(v, message, MESSAGE_RESULT, call ? call->entry.hash : 0);
    }
    a2ui_on_result(v, event_field(event, FIELD_CONTENT));
}

static bool is_unanswered(const struct item *call) {
    return !call->run.answered && !call->run.excused && !call->has_answer;
}

/* Marks the calls on the list, and returns an entry that should not be there. */
static struct jvalue mark_pending(agui_validator *v, struct jvalue pending) {
    struct jvalue stray = NO_JVALUE;
    for (struct jwalk walk = jwalk_items(pending); jwalk_next(&walk);) {
        struct item *call = item_find(v, SPACE_CALL, walk.value);
        if (call) {
            call->run.pending = true;
        }
        bool belongs =
            call && (call->run.excused || (call->run.listed_call && !call->run.answered));
        if (!belongs && !jvalue_exists(stray)) {
            stray = jvalue_if(walk.value, J_STRING);
        }
    }
    return stray;
}

static void judge_pending_list(agui_validator *v, struct jvalue pending) {
    struct jvalue stray = mark_pending(v, pending);
    const struct item *omitted = STAILQ_FIRST(&v->open.calls);
    while (omitted && (omitted->run.pending || !is_unanswered(omitted))) {
        omitted = STAILQ_NEXT(omitted, call_link);
    }
    struct site site = here(v, "/outcome/pendingToolCallIds");
    if (jvalue_exists(stray)) {
        report(v, CHECK_PENDING_LIST_WRONG, site,
               "pendingToolCallIds lists %s, which this run did not leave unanswered; list exactly "
               "the calls that it started and gave no result",
               jvalue_show(stray).text);
    } else if (omitted && jvalue_has_items(pending)) {
        report(v, CHECK_PENDING_LIST_WRONG, site,
               "pendingToolCallIds omits the unanswered call %s; list every call that the run "
               "started and gave no result",
               show(omitted->entry.key).text);
    } else if (omitted) {
        report(v, CHECK_PENDING_LIST_ABSENT, here(v, "/outcome"),
               "the run leaves call %s unanswered; name it in the outcome's pendingToolCallIds",
               show(omitted->entry.key).text);
    }
}

void judge_unanswered_calls(agui_validator *v, struct jvalue pending) {
    judge_pending_list(v, pending);
    for (const struct item *call = STAILQ_FIRST(&v->open.calls); call && v->run.tools_known;
         call = STAILQ_NEXT(call, call_link)) {
        if (is_unanswered(call) && !call_is_frontend(v, call)) {
            report(v, CHECK_CALL_UNANSWERABLE,
                   resting_on_request(related_to(call->opened_at, here(v, NULL))),
                   "call %s has no result and is to none of the frontend's tools, so nobody will "
                   "answer it; send a TOOL_CALL_RESULT, unless it is only to be displayed",
                   show(call->entry.key).text);
        }
    }
}
