/* Lists of messages: the request's, its echo in RUN_STARTED, and MESSAGES_SNAPSHOT. */
#include "core/a2ui/a2ui.h"
#include "core/rules/rules.h"

enum { ID, ROLE, NAME, CONTENT, TOOL_CALLS, TOOL_CALL_ID, ENCRYPTED, TAG, MEMBERS };
static const char *const member_names[MEMBERS] = {
    "id", "role", "name", "content", "toolCalls", "toolCallId", "encryptedValue", "subagentRunId"};

struct reader {
    agui_validator *v;
    enum history_origin origin;
    uint64_t serial;
    bool has_activity;
    size_t index;
    struct jvalue members[MEMBERS];
    struct owner *owner;
};

static enum message_kind kind_for(struct jvalue role) {
    static const struct {
        const char *role;
        enum message_kind kind;
    } roles[] = {{"user", MESSAGE_TEXT},        {"assistant", MESSAGE_TEXT},
                 {"tool", MESSAGE_RESULT},      {"system", MESSAGE_TEXT},
                 {"developer", MESSAGE_TEXT},   {"reasoning", MESSAGE_REASONING},
                 {"activity", MESSAGE_ACTIVITY}};
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        if (jvalue_is(role, roles[i].role)) {
            return roles[i].kind;
        }
    }
    return MESSAGE_UNSEEN;
}

static struct pointer message_pointer(const struct reader *reader, const char *rest) {
    const char *prefix = reader->origin == HISTORY_REQUEST ? reader->v->request.prefix : "";
    return pointer_format("%s/messages/%zu%s", prefix, reader->index, rest);
}

/* A snapshot decides who owns what; an echo fills gaps; the request never reaches the check. */
static void assign_owner(const struct reader *reader, struct claim *claim) {
    if (reader->origin == HISTORY_SNAPSHOT) {
        claim_set(reader->v, claim, reader->owner);
    } else if (reader->origin == HISTORY_ECHO) {
        claim_set_if_free(reader->v, claim, reader->owner);
    }
}

/* `rest` leads from the message to the holder of the value. */
static void keep_encrypted(const struct reader *reader, const struct entry *id, fingerprint *kept,
                           struct jvalue value, const char *rest) {
    agui_validator *v = reader->v;
    if (reader->origin == HISTORY_ECHO) {
        return;
    }
    *kept = fingerprint_of(v, value);
    v->stream.has_encrypted_value |= *kept != 0;
    if (reader->origin == HISTORY_REQUEST && thread_lost_value(v, id, *kept)) {
        report(v, CHECK_ENCRYPTED_VALUE_LOST, no_event(message_pointer(reader, rest).text),
               "the encryptedValue that the agent gave %s is %s; send it back as it came",
               show(id->key).text, *kept ? "changed" : "missing");
    }
}

static void read_call(const struct reader *reader, const struct jwalk *listed) {
    enum { CALL_ID, FUNCTION, CALL_ENCRYPTED };
    enum { TOOL_NAME, ARGUMENTS };
    static const char *const names[] = {"id", "function", "encryptedValue"};
    static const char *const function_names[] = {"name", "arguments"};
    agui_validator *v = reader->v;
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(listed->value, COUNT_OF(names), names, found);
    struct item *call = item_get(v, SPACE_CALL, found[CALL_ID]);
    if (!call) {
        return;
    }
    assign_owner(reader, call->claim);
    keep_encrypted(reader, &call->entry, &call->encrypted, found[CALL_ENCRYPTED],
                   pointer_format("/toolCalls/%zu", listed->index).text);
    if (reader->origin != HISTORY_REQUEST) {
        return;
    }
    struct jvalue function[COUNT_OF(function_names)];
    jvalue_pick(found[FUNCTION], COUNT_OF(function_names), function_names, function);
    call->was_closed = true;
    call->tool = ids_find(v, SPACE_TOOL, function[TOOL_NAME]);
    call->traits = (struct traits){
        {fingerprint_of(v, function[TOOL_NAME]), fingerprint_of(v, reader->members[ID])}};
    call->history = history_text_of(v, function[ARGUMENTS]);
    call->may_continue_earlier = call->history.size > 0;
    v->request.has_frontend_call |= call->tool != NULL;
}

static void judge_repeated_id(const struct reader *reader, struct message *message) {
    bool in_request = reader->origin == HISTORY_REQUEST;
    if (message->listed_in == reader->serial && !message->sharing_reported &&
        reader->origin != HISTORY_ECHO) {
        struct pointer pointer = message_pointer(reader, "/id");
        message->sharing_reported = true;
        report(reader->v, in_request ? CHECK_REQUEST_MESSAGE_ID_SHARED : CHECK_MESSAGE_ID_SHARED,
               in_request ? no_event(pointer.text) : here(reader->v, pointer.text),
               "two messages of the %s have the id %s; give each its own",
               in_request ? "request" : "snapshot", show(message->entry.key).text);
    }
    message->listed_in = reader->serial;
}

static void read_activity(struct reader *reader, struct message *message) {
    agui_validator *v = reader->v;
    if (!reader->has_activity && reader->origin == HISTORY_SNAPSHOT) {
        activities_clear(v);
    } else if (!reader->has_activity && reader->origin == HISTORY_REQUEST) {
        report(v, CHECK_REQUEST_HAS_ACTIVITY, no_event(message_pointer(reader, "").text),
               "the request holds the activity %s; activities are for display, so leave them out",
               show(message->entry.key).text);
    }
    reader->has_activity = true;
    if (reader->origin != HISTORY_ECHO || !message->activity) {
        activity_set(v, message, reader->members[CONTENT]);
    }
}

static void read_request_text(const struct reader *reader, struct message *message) {
    agui_validator *v = reader->v;
    message->in_request = true;
    message->traits = (struct traits){
        {fingerprint_of(v, reader->members[ROLE]), fingerprint_of(v, reader->members[NAME])}};
    message->history = history_text_of(v, reader->members[CONTENT]);
    v->request.has_assistant_message |= jvalue_is(reader->members[ROLE], "assistant");
}

static void read_message(struct reader *reader, struct message *message, enum message_kind kind) {
    agui_validator *v = reader->v;
    judge_repeated_id(reader, message);
    struct item *answered =
        kind == MESSAGE_RESULT ? item_get(v, SPACE_CALL, reader->members[TOOL_CALL_ID]) : NULL;
    if (answered) {
        answered->has_answer = true;
    }
    if (message->kind == MESSAGE_UNSEEN || reader->origin == HISTORY_SNAPSHOT) {
        if (message->kind != kind) {
            message->first_used_at = reader->origin == HISTORY_REQUEST ? NO_EVENT : v->place.index;
        }
        message->kind = kind;
        message->answers = answered ? answered->entry.hash : 0;
    }
    message->can_be_parent = true;
    assign_owner(reader, kind == MESSAGE_REASONING  ? &message->reasoning_claim
                         : kind == MESSAGE_ACTIVITY ? &message->activity_claim
                                                    : &message->text_claim);
    keep_encrypted(reader, &message->entry, &message->encrypted, reader->members[ENCRYPTED], "");
    if (kind == MESSAGE_ACTIVITY) {
        read_activity(reader, message);
    } else if (kind == MESSAGE_TEXT && reader->origin == HISTORY_REQUEST) {
        read_request_text(reader, message);
    }
}

void history_read(agui_validator *v, struct jvalue messages, enum history_origin origin) {
    struct reader reader = {.v = v, .origin = origin, .serial = ++v->stream.message_lists};
    for (struct jwalk walk = jwalk_items(messages); jwalk_next(&walk) && !v->skips.ids_lost;) {
        reader.index = walk.index;
        jvalue_pick(walk.value, MEMBERS, member_names, reader.members);
        enum message_kind kind = kind_for(reader.members[ROLE]);
        if (kind == MESSAGE_UNSEEN) {
            continue;
        }
        v->request.shows_earlier_turns |=
            origin == HISTORY_REQUEST && (kind == MESSAGE_RESULT || kind == MESSAGE_ACTIVITY ||
                                          jvalue_is(reader.members[ROLE], "assistant"));
        reader.owner = origin == HISTORY_REQUEST ? NULL : owner_get(v, reader.members[TAG]);
        struct message *message = message_get(v, reader.members[ID]);
        if (message) {
            read_message(&reader, message, kind);
        }
        for (struct jwalk call = jwalk_items(reader.members[TOOL_CALLS]); jwalk_next(&call);) {
            read_call(&reader, &call);
        }
    }
    if (origin == HISTORY_SNAPSHOT || (origin == HISTORY_ECHO && !v->request.informs)) {
        a2ui_on_history(v, messages);
    }
}
