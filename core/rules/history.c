#include "core/rules/history.h"

#include "core/rules/calls.h"

enum { ID, ROLE, NAME, CONTENT, TOOL_CALLS, TOOL_CALL_ID, ENCRYPTED, TAG, MEMBERS };
static const char *const member_names[MEMBERS] = {
    "id", "role", "name", "content", "toolCalls", "toolCallId", "encryptedValue", "subagentRunId"};

struct reader {
    struct history *history;
    struct context *ctx;
    enum history_origin origin;
    bool has_activity;
    size_t index;
    struct jvalue members[MEMBERS];
    struct owner *owner;
};

static enum message_kind kind_for(struct jvalue role) {
    static const char *const text_roles[] = {"user", "assistant", "system", "developer"};
    struct slice name = JVALUE_PREFIX(role);
    return slice_find(name, text_roles, COUNT_OF(text_roles)) < COUNT_OF(text_roles) ? MESSAGE_TEXT
           : slice_is(name, "tool")      ? MESSAGE_RESULT
           : slice_is(name, "reasoning") ? MESSAGE_REASONING
           : slice_is(name, "activity")  ? MESSAGE_ACTIVITY
                                         : MESSAGE_UNSEEN;
}

static struct history_text history_text_of(struct context *ctx, struct jvalue string) {
    struct slice text = text_of(ctx, string);
    return (struct history_text){fingerprint_text(ctx, text), text.size};
}

static struct pointer message_pointer(const struct reader *reader, const char *rest) {
    return pointer_format("/messages/%zu%s", reader->index, rest);
}

/* As in the client: a snapshot decides who owns what, an echo only fills gaps, and the request's
 * messages have no owner. */
static void assign_owner(const struct reader *reader, struct claim *claim) {
    if (reader->origin == HISTORY_SNAPSHOT) {
        claim_set(reader->ctx, claim, reader->owner);
    } else if (reader->origin == HISTORY_ECHO) {
        claim_set_if_free(reader->ctx, claim, reader->owner);
    }
}

/* `rest` leads from the message to the holder of the value. */
static void keep_encrypted(const struct reader *reader, const struct entry *id, fingerprint *kept,
                           struct jvalue value, const char *rest, fingerprint tool) {
    if (reader->origin == HISTORY_ECHO) {
        return;
    }
    *kept = fingerprint_of(reader->ctx, value);
    reader->history->ids->has_encrypted_value |= *kept != 0;
    if (reader->origin == HISTORY_REQUEST &&
        thread_lost_value(reader->history->thread, id, *kept)) {
        report(reader->ctx, CHECK_ENCRYPTED_VALUE_LOST,
               about(tool, in_request(message_pointer(reader, rest).text)),
               "the encryptedValue that the agent gave %s is %s; send it back as it came",
               show(id->key).text, *kept ? "changed" : "missing");
    }
}

static void read_call(const struct reader *reader, const struct jwalk *listed) {
    enum { CALL_ID, FUNCTION, CALL_ENCRYPTED };
    enum { TOOL_NAME, ARGUMENTS };
    static const char *const names[] = {"id", "function", "encryptedValue"};
    static const char *const function_names[] = {"name", "arguments"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(listed->value, COUNT_OF(names), names, found);
    struct item *call = item_get(reader->history->ids, SPACE_CALL, found[CALL_ID]);
    if (!call) {
        return;
    }
    struct jvalue function[COUNT_OF(function_names)] = {0};
    if (reader->origin == HISTORY_REQUEST || !call->tool_name) {
        jvalue_pick(found[FUNCTION], COUNT_OF(function_names), function_names, function);
        call->tool_name = subject_keep_tool(reader->ctx, text_of(reader->ctx, function[TOOL_NAME]));
    }
    call->is_listed = true;
    assign_owner(reader, call->claim);
    keep_encrypted(reader, &call->entry, &call->encrypted, found[CALL_ENCRYPTED],
                   pointer_format("/toolCalls/%zu", listed->index).text, call->tool_name);
    if (reader->origin != HISTORY_REQUEST) {
        return;
    }
    if (!call->was_closed) {
        SLIST_INSERT_HEAD(&reader->history->last_turn_calls, call, turn_link);
    }
    call->was_closed = true;
    call->tool = ids_find(reader->history->ids, SPACE_TOOL, function[TOOL_NAME]);
    call->traits =
        (struct traits){{call->tool_name, fingerprint_of(reader->ctx, reader->members[ID])}};
    call->history = history_text_of(reader->ctx, function[ARGUMENTS]);
    call->may_continue_earlier = call->history.size > 0;
    reader->history->has_frontend_call |= call->tool != NULL;
}

static void judge_repeated_id(const struct reader *reader, struct message *message) {
    bool is_request = reader->origin == HISTORY_REQUEST;
    if (message->listed_in == reader->history->lists_read && !message->sharing_reported &&
        reader->origin != HISTORY_ECHO) {
        struct pointer pointer = message_pointer(reader, "/id");
        message->sharing_reported = true;
        report(reader->ctx, is_request ? CHECK_REQUEST_MESSAGE_ID_SHARED : CHECK_MESSAGE_ID_SHARED,
               is_request ? in_request(pointer.text) : here(pointer.text),
               "two messages of the %s have the id %s; give each its own",
               is_request ? "request" : "snapshot", show(message->entry.key).text);
    }
    message->listed_in = reader->history->lists_read;
}

static void read_activity(struct reader *reader, struct message *message) {
    if (!reader->has_activity && reader->origin == HISTORY_SNAPSHOT) {
        activities_clear(reader->history->activities);
    } else if (!reader->has_activity && reader->origin == HISTORY_REQUEST) {
        report(reader->ctx, CHECK_REQUEST_HAS_ACTIVITY,
               in_request(message_pointer(reader, "").text),
               "the request holds the activity %s; activities are for display, so leave them out",
               show(message->entry.key).text);
    }
    reader->has_activity = true;
    if (reader->origin != HISTORY_ECHO || !message->activity) {
        activity_set(reader->history->activities, message, reader->members[CONTENT]);
    }
}

static void read_request_text(const struct reader *reader, struct message *message) {
    message->in_request = true;
    message->traits = (struct traits){{fingerprint_of(reader->ctx, reader->members[ROLE]),
                                       fingerprint_of(reader->ctx, reader->members[NAME])}};
    message->history = history_text_of(reader->ctx, reader->members[CONTENT]);
    reader->history->has_assistant_message |= jvalue_is(reader->members[ROLE], "assistant");
    if (jvalue_is(reader->members[ROLE], "user")) {
        SLIST_INIT(&reader->history->last_turn_calls);
    }
}

/* A call that had no result in the request, in the stream or in an earlier snapshot. */
static void judge_invented_result(const struct reader *reader, const struct item *call) {
    if (reader->origin == HISTORY_SNAPSHOT && !reader->ctx->summary.replay && !call->has_answer &&
        !call->run.answered && call->run.call == CALL_NEW && call_is_frontend(reader->ctx, call)) {
        struct pointer pointer = message_pointer(reader, "/toolCallId");
        report(reader->ctx, CHECK_FRONTEND_CALL_ANSWERED,
               about(call->tool_name,
                     resting_on_request(related_to(call->opened_at, here(pointer.text)))),
               "the snapshot answers call %s to the frontend tool %s, which then looks done; leave "
               "that result out, so that the application can give its own",
               show(call->entry.key).text, show(call->tool->entry.key).text);
    }
}

static void read_message(struct reader *reader, struct message *message, enum message_kind kind) {
    judge_repeated_id(reader, message);
    struct item *answered = kind == MESSAGE_RESULT ? item_get(reader->history->ids, SPACE_CALL,
                                                              reader->members[TOOL_CALL_ID])
                                                   : NULL;
    if (answered) {
        judge_invented_result(reader, answered);
        answered->has_answer = true;
    }
    if (message->kind == MESSAGE_UNSEEN || reader->origin == HISTORY_SNAPSHOT) {
        if (message->kind != kind) {
            message->first_used_at =
                reader->origin == HISTORY_REQUEST ? NO_EVENT : reader->ctx->place.index;
        }
        message->kind = kind;
        message->answers = answered ? answered->entry.hash : 0;
    }
    message->can_be_parent = true;
    assign_owner(reader, kind == MESSAGE_REASONING  ? &message->reasoning_claim
                         : kind == MESSAGE_ACTIVITY ? &message->activity_claim
                                                    : &message->text_claim);
    keep_encrypted(reader, &message->entry, &message->encrypted, reader->members[ENCRYPTED], "",
                   answered ? answered->tool_name : 0);
    if (kind == MESSAGE_ACTIVITY) {
        read_activity(reader, message);
    } else if (kind == MESSAGE_TEXT && reader->origin == HISTORY_REQUEST) {
        read_request_text(reader, message);
    }
}

void history_read(struct history *history, struct jvalue messages, enum history_origin origin) {
    struct reader reader = {.history = history, .ctx = history->ctx, .origin = origin};
    history->lists_read++;
    for (struct jwalk walk = jwalk_items(messages);
         jwalk_next(&walk) && !is_lost(history->ctx, NEED_IDS);) {
        reader.index = walk.index;
        jvalue_pick(walk.value, MEMBERS, member_names, reader.members);
        enum message_kind kind = kind_for(reader.members[ROLE]);
        if (kind == MESSAGE_UNSEEN) {
            continue;
        }
        history->shows_earlier_turns |=
            origin == HISTORY_REQUEST && (kind == MESSAGE_RESULT || kind == MESSAGE_ACTIVITY ||
                                          jvalue_is(reader.members[ROLE], "assistant"));
        reader.owner =
            origin == HISTORY_REQUEST ? NULL : owner_get(history->ids, reader.members[TAG]);
        struct message *message = message_get(history->ids, reader.members[ID]);
        if (message) {
            read_message(&reader, message, kind);
        }
        for (struct jwalk call = jwalk_items(reader.members[TOOL_CALLS]); jwalk_next(&call);) {
            read_call(&reader, &call);
        }
    }
}

void judge_dangling_calls(struct ids *ids, struct jvalue messages) {
    for (struct jwalk message = jwalk_items(messages); jwalk_next(&message);) {
        for (struct jwalk listed = jwalk_items(jvalue_get(message.value, "toolCalls"));
             jwalk_next(&listed);) {
            const struct item *call = item_find(ids, SPACE_CALL, jvalue_get(listed.value, "id"));
            if (!call || !call_is_frontend(ids->ctx, call) || call->has_answer) {
                continue;
            }
            struct pointer pointer =
                pointer_format("/messages/%zu/toolCalls/%zu", message.index, listed.index);
            report(ids->ctx, CHECK_FRONTEND_CALL_DANGLING,
                   about(call->tool_name, in_request(pointer.text)),
                   "call %s to the frontend tool %s has no tool message; add one, with an error if "
                   "the tool did not run",
                   show(call->entry.key).text, show(call->tool->entry.key).text);
        }
    }
}
