#include "core/rules/calls.h"

enum { EVERY_RUN = -1 };
/* The list is read again for each call. */
enum { MOST_REQUIRED_NAMES = 32, MOST_REQUIRED_BYTES = 2048 };

void tools_add(struct ids *ids, struct jvalue tools, bool for_this_run_only) {
    enum { NAME, PARAMETERS };
    static const char *const names[] = {"name", "parameters"};
    for (struct jwalk walk = jwalk_items(tools); jwalk_next(&walk);) {
        struct jvalue found[COUNT_OF(names)];
        jvalue_pick(walk.value, COUNT_OF(names), names, found);
        struct jvalue required = jvalue_if(jvalue_get(found[PARAMETERS], "required"), J_ARRAY);
        required = required.size <= MOST_REQUIRED_BYTES ? required : NO_JVALUE;
        bool is_new = false;
        struct tool *tool =
            ids_get(ids, SPACE_TOOL, found[NAME], sizeof *tool + required.size, &is_new);
        if (is_new && required.size) {
            tool->required = required;
            tool->required.start = memcpy(tool->text, required.start, required.size);
        }
        if (tool) {
            tool->run = for_this_run_only ? (int64_t)ids->ctx->run_serial : EVERY_RUN;
        }
    }
}

bool call_is_frontend(const struct context *ctx, const struct item *call) {
    return call->tool &&
           (call->tool->run == EVERY_RUN || call->tool->run == (int64_t)ctx->run_serial);
}

void call_note_arguments(struct item *call, struct jvalue arguments) {
    struct jvalue listed[MOST_REQUIRED_NAMES];
    char texts[MOST_REQUIRED_NAMES][SHOWN_BYTES + 1];
    const char *names[MOST_REQUIRED_NAMES];
    size_t count = 0;
    for (struct jwalk walk = jwalk_items(call->tool ? call->tool->required : NO_JVALUE);
         count < MOST_REQUIRED_NAMES && jwalk_next(&walk);) {
        struct slice name = JVALUE_PREFIX(walk.value);
        if (name.size && name.size <= SHOWN_BYTES && !memchr(name.data, 0, name.size)) {
            listed[count] = walk.value;
            names[count] = memcpy(texts[count], name.data, name.size);
            texts[count++][name.size] = 0;
        }
    }
    struct jvalue found[MOST_REQUIRED_NAMES];
    jvalue_pick(count ? arguments : NO_JVALUE, count, names, found);
    call->run.lacks = NO_JVALUE;
    while (count--) {
        call->run.lacks = jvalue_exists(found[count]) ? call->run.lacks : listed[count];
    }
}

void call_enlist(struct calls *calls, struct item *call) {
    if (call->run.call == CALL_NOT_OPENED) {
        call->run.call = call->was_closed ? CALL_FROM_EARLIER : CALL_NEW;
        STAILQ_INSERT_TAIL(&calls->in_run, call, call_link);
    }
}

static void judge_parent_owner(struct context *ctx, struct item *call, const struct message *parent,
                               const struct owner *tag) {
    const struct owner *parents = parent->text_claim.owner;
    bool is_claimed = call->claim->run == ctx->run_serial;
    const struct owner *own = tag ? tag : is_claimed ? call->claim->owner : parents;
    if (own != parents && !call->run.owner_reported) {
        call->run.owner_reported = true;
        report(ctx, CHECK_OWNER_MISMATCH_OTHER, here("/subagentRunId"),
               "tool call %s belongs to %s, but its parent message %s to %s; tag both alike",
               show(call->entry.key).text, owner_show(own).text, show(parent->entry.key).text,
               owner_show(parents).text);
    }
}

static struct owner *judge_parent(struct calls *calls, struct item *call, const struct event *event,
                                  struct owner *tag) {
    struct message *parent = message_get(calls->ids, event_field(event, FIELD_PARENT_MESSAGE_ID));
    if (!parent || (event->type == EVENT_TOOL_CALL_CHUNK && is_0x(calls->ctx))) {
        return tag;
    }
    if (!parent->can_be_parent &&
        first_in_run_for(calls->ctx, call->tool_name, RULE_AGUI208, event->type, NO_SLICE)) {
        report(
            calls->ctx, CHECK_PARENT_MESSAGE_UNKNOWN, here("/parentMessageId"),
            "tool call %s names the parent %s, which no message has; clients create it, so check "
            "only that the id is the one you meant",
            show(call->entry.key).text, show(parent->entry.key).text);
    }
    parent->can_be_parent |= !is_0x(calls->ctx);
    if (parent->text_claim.run != calls->ctx->run_serial) {
        return tag;
    }
    judge_parent_owner(calls->ctx, call, parent, tag);
    return tag ? tag : parent->text_claim.owner;
}

/* When the run's oldest call that awaits its result was opened, leaving out `render` and other
 * calls to render_a2ui. NO_EVENT if there is none. */
static int64_t oldest_waiting_call(struct calls *calls, const struct item *render) {
    const struct item *call =
        calls->answered ? STAILQ_NEXT(calls->answered, call_link) : STAILQ_FIRST(&calls->in_run);
    while (call && (call == render || call->run.render || call->run.answered)) {
        calls->answered = call;
        call = STAILQ_NEXT(call, call_link);
    }
    return call ? call->opened_at : NO_EVENT;
}

struct owner *call_start(struct calls *calls, struct item *call, const struct event *event,
                         struct owner *tag) {
    struct jvalue name = event_field(event, FIELD_TOOL_CALL_NAME);
    call->tool_name = subject_keep_tool(calls->ctx, text_of(calls->ctx, name));
    call->tool = ids_find(calls->ids, SPACE_TOOL, name);
    if (!call->run.render && jvalue_is(name, RENDER_TOOL)) {
        a2ui_on_render_start(calls->a2ui, &call->run.render, oldest_waiting_call(calls, call));
    }
    call->run.excused |= name.kind != J_STRING;
    return judge_parent(calls, call, event, tag);
}

static void judge_answered_call(struct context *ctx, const struct item *call) {
    struct site site = related_to(call->opened_at, here("/toolCallId"));
    if (call->run.silent) {
        return;
    }
    if (call->run.open) {
        report(ctx, CHECK_RESULT_BEFORE_END, site,
               "the result of tool call %s comes while the call is open; send TOOL_CALL_END first",
               show(call->entry.key).text);
    }
    if (call->run.call == CALL_NEW && call_is_frontend(ctx, call) && !call->run.answered) {
        report(ctx, CHECK_FRONTEND_CALL_ANSWERED, resting_on_request(site),
               "the agent answers call %s to the frontend tool %s; send no result, and end the run "
               "so that the application can",
               show(call->entry.key).text, show(call->tool->entry.key).text);
    }
}

void on_tool_call_result(struct calls *calls, const struct event *event, struct owner *tag) {
    struct jvalue id = event_string(event, FIELD_TOOL_CALL_ID);
    struct item *call = item_find(calls->ids, SPACE_CALL, id);
    if (call && (!is_0x(calls->ctx) || call->run.call != CALL_NOT_OPENED || call->is_listed)) {
        judge_answered_call(calls->ctx, call);
    } else if (jvalue_exists(id)) {
        bool history_is_whole = calls->history_is_whole;
        report(calls->ctx,
               history_is_whole ? CHECK_RESULT_FOR_UNKNOWN_CALL : CHECK_RESULT_FOR_UNSEEN_CALL,
               resting_on_request(here("/toolCallId")),
               "the result answers tool call %s, which %s; use the id from its TOOL_CALL_START",
               jvalue_show(id).text,
               history_is_whole ? "is neither in this stream nor in the request"
                                : "is not in this stream, though an earlier one may have had it");
        call = item_get(calls->ids, SPACE_CALL, id);
    }
    if (call) {
        call->run.answered = true;
        call->has_answer |= call->run.call == CALL_NOT_OPENED;
    }
    struct message *message = message_get(calls->ids, event_field(event, FIELD_MESSAGE_ID));
    if (message) {
        claim_set(calls->ctx, &message->text_claim, tag);
        message_use(calls->ctx, message, MESSAGE_RESULT, call ? call->entry.hash : 0);
    }
    a2ui_on_result(calls->a2ui, event_field(event, FIELD_CONTENT));
}

static bool is_unanswered(const struct item *call) {
    return !call->run.answered && !call->run.excused && !call->has_answer;
}

/* Marks the calls on the list, and returns the first entry that should not be there. */
static struct jvalue mark_pending(struct ids *ids, struct jvalue pending, struct tool_set *wrong) {
    struct jvalue stray = NO_JVALUE;
    for (struct jwalk walk = jwalk_items(pending); jwalk_next(&walk);) {
        struct item *call = item_find(ids, SPACE_CALL, walk.value);
        if (call) {
            call->run.pending = true;
        }
        bool belongs = call && (call->run.excused ||
                                (call->run.call != CALL_NOT_OPENED && !call->run.answered));
        if (!belongs && call) {
            tool_set_add(ids->ctx, wrong, call->tool_name);
        }
        if (!belongs && !jvalue_exists(stray)) {
            stray = jvalue_if(walk.value, J_STRING);
        }
    }
    return stray;
}

static void judge_pending_list(struct calls *calls, struct jvalue pending) {
    struct tool_set wrong = {0};
    struct jvalue stray = mark_pending(calls->ids, pending, &wrong);
    const struct item *omitted = NULL;
    for (const struct item *call = STAILQ_FIRST(&calls->in_run); call;
         call = STAILQ_NEXT(call, call_link)) {
        if (!call->run.pending && is_unanswered(call)) {
            omitted = omitted ? omitted : call;
            tool_set_add(calls->ctx, &wrong, call->tool_name);
        }
    }
    fingerprint tools = subject_keep_tools(calls->ctx, &wrong);
    struct site site = about(tools, here("/outcome/pendingToolCallIds"));
    if (jvalue_exists(stray)) {
        report(calls->ctx, CHECK_PENDING_LIST_WRONG, site,
               "pendingToolCallIds lists %s, which this run did not leave unanswered; list exactly "
               "the calls that it started and gave no result",
               jvalue_show(stray).text);
    } else if (omitted && jvalue_has_items(pending)) {
        report(calls->ctx, CHECK_PENDING_LIST_WRONG, site,
               "pendingToolCallIds omits the unanswered call %s; list every call that the run "
               "started and gave no result",
               show(omitted->entry.key).text);
    } else if (omitted) {
        report(calls->ctx, CHECK_PENDING_LIST_ABSENT, about(tools, here("/outcome")),
               "the run leaves call %s unanswered; name it in the outcome's pendingToolCallIds",
               show(omitted->entry.key).text);
    }
}

void judge_unanswered_calls(struct calls *calls, struct jvalue pending) {
    judge_pending_list(calls, pending);
    for (const struct item *call = STAILQ_FIRST(&calls->in_run); call && calls->tools_known;
         call = STAILQ_NEXT(call, call_link)) {
        if (is_unanswered(call) && !call_is_frontend(calls->ctx, call)) {
            report(
                calls->ctx, CHECK_CALL_UNANSWERABLE,
                about(call->tool_name, resting_on_request(related_to(call->opened_at, here(NULL)))),
                "call %s has no result and is to none of the frontend's tools, so nobody will "
                "answer it; send a TOOL_CALL_RESULT, unless it is only to be displayed",
                show(call->entry.key).text);
        }
    }
}

void calls_reset(struct calls *calls) {
    for (struct item *call = STAILQ_FIRST(&calls->in_run); call;
         call = STAILQ_NEXT(call, call_link)) {
        call->has_answer |= call->run.answered;
    }
    STAILQ_INIT(&calls->in_run);
    calls->answered = NULL;
    calls->tools_known &= request_informs(calls->ctx);
}
