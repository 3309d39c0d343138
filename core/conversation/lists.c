#include "core/conversation/lists.h"

#include "core/conversation/keep.h"

static struct chat_id *id_of(struct chat *chat, struct jvalue string) {
    return chat_id_get(chat, text_of(chat->ctx, string));
}

static void read_call(struct chat *chat, struct chat_message *holder, struct jvalue source) {
    enum { ID, FUNCTION };
    enum { NAME, ARGUMENTS };
    static const char *const names[] = {"id", "function"};
    static const char *const function_names[] = {"name", "arguments"};
    struct jvalue found[COUNT_OF(names)];
    struct jvalue function[COUNT_OF(function_names)];
    jvalue_pick(source, COUNT_OF(names), names, found);
    jvalue_pick(found[FUNCTION], COUNT_OF(function_names), function_names, function);
    struct chat_call *call = chat_call_new(chat, holder, id_of(chat, found[ID]));
    if (call) {
        call->tool = fingerprint_of(chat->ctx, function[NAME]);
        call->subagent = holder->subagent;
        call->arguments = digest_of(chat->base, text_of(chat->ctx, function[ARGUMENTS]));
        const struct chat_call *old = call->id->call;
        /* Agents store no arguments as {}. */
        call->is_as_streamed =
            old && old->is_as_streamed &&
            (digest_equal(old->arguments, call->arguments) || call->arguments.letters <= 2);
    }
}

void message_set_content(struct chat *chat, struct chat_message *message, struct jvalue content) {
    enum { TYPE, TEXT };
    static const char *const names[] = {"type", "text"};
    if (message->role == ROLE_TOOL) {
        /* Results are large, and only ever compared whole, for which this hash is quicker. */
        message->text.hash = content.kind == J_STRING
                                 ? fingerprint_of(chat->ctx, content)
                                 : fingerprint_text(chat->ctx, jvalue_source(content));
        return;
    }
    message->has_parts = content.kind == J_ARRAY;
    message->text = digest_of(chat->base, text_of(chat->ctx, content));
    uint32_t retired_parts = 0;
    for (struct jwalk part = jwalk_items(content); jwalk_next(&part);) {
        struct jvalue found[COUNT_OF(names)];
        jvalue_pick(part.value, COUNT_OF(names), names, found);
        if (jvalue_is(found[TYPE], "text")) {
            message->text = digest_add(message->text, chat->base, text_of(chat->ctx, found[TEXT]));
        } else if (jvalue_is(found[TYPE], "binary")) {
            retired_parts++;
        } else {
            message->attachments++;
        }
    }
    /* Some frontends send each attachment in both forms. */
    message->attachments = message->attachments ? message->attachments : retired_parts;
}

struct chat_message *message_read(struct chat *chat, const struct jwalk *item, bool is_from_agent) {
    enum { ID, ROLE, CONTENT, CALLS, ANSWERS, NAME, ACTIVITY_TYPE, SUBAGENT };
    static const char *const names[] = {"id",         "role", "content",      "toolCalls",
                                        "toolCallId", "name", "activityType", "subagentRunId"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(item->value, COUNT_OF(names), names, found);
    enum role role = slice_find(JVALUE_PREFIX(found[ROLE]), role_names, ROLE_COUNT);
    struct chat_message *message =
        role == ROLE_COUNT ? NULL : chat_message_new(chat, id_of(chat, found[ID]), role);
    if (!message) {
        return NULL;
    }
    message->arrival = arrival_now(chat, false);
    message->name = fingerprint_of(chat->ctx, found[role == ROLE_ACTIVITY ? ACTIVITY_TYPE : NAME]);
    message->subagent = fingerprint_of(chat->ctx, found[SUBAGENT]);
    message->answers = role == ROLE_TOOL ? id_of(chat, found[ANSWERS]) : NULL;
    message_set_content(chat, message, found[CONTENT]);
    for (struct jwalk call = jwalk_items(found[CALLS]);
         role == ROLE_ASSISTANT && jwalk_next(&call);) {
        read_call(chat, message, call.value);
    }
    if (chat->kept) {
        keep_listed(chat, message, item->value, is_from_agent);
        remarks_add_subject(chat, &chat->kept->remarks, (int64_t)item->index, message->id);
    }
    return message;
}

void message_free(struct chat *chat, struct chat_message *message) {
    if (!message) {
        return;
    }
    for (struct chat_call *next, *at = STAILQ_FIRST(&message->calls); at; at = next) {
        next = STAILQ_NEXT(at, link);
        words_release(chat, at->words);
        chat_free(chat, at, sizeof *at);
    }
    words_release(chat, message->words);
    chat_free(chat, message, sizeof *message);
}

void call_twin(struct chat *chat, const struct chat_call *call, struct chat_message *twin) {
    struct chat_call *copy = chat_alloc(chat, sizeof *copy);
    if (copy) {
        *copy = *call;
        copy->holder = twin;
        copy->words = words_share(call->words);
        STAILQ_INSERT_TAIL(&twin->calls, copy, link);
    }
}

struct chat_message *message_twin(struct chat *chat, struct chat_message *message) {
    struct chat_message *twin = chat_alloc(chat, sizeof *twin);
    if (!twin) {
        return NULL;
    }
    *twin = *message;
    twin->words = words_share(message->words);
    STAILQ_INIT(&twin->calls);
    for (const struct chat_call *call = STAILQ_FIRST(&message->calls); call;
         call = STAILQ_NEXT(call, link)) {
        call_twin(chat, call, twin);
    }
    /* Only calls are added by this link. Assistants' messages with one id leave the list together,
     * or the first alone. */
    message->twin = message->role == ROLE_ASSISTANT ? twin : NULL;
    return twin;
}

void message_note_arrivals(struct chat *chat, const struct chat_message *message) {
    if (message->answers && !message->answers->result) {
        message->answers->result_arrival = arrival_now(chat, false);
    }
    for (const struct chat_call *call = STAILQ_FIRST(&message->calls); call;
         call = STAILQ_NEXT(call, link)) {
        if (!call->id->call) {
            call->id->call_arrival = arrival_now(chat, false);
        }
    }
}

static void add_messages(struct chat *chat, struct jvalue messages, bool is_echo) {
    for (struct jwalk walk = jwalk_items(messages); !chat_is_lost(chat) && jwalk_next(&walk);) {
        struct chat_message *message = message_read(chat, &walk, is_echo);
        if (message && !(is_echo && message->id->message)) {
            message_note_arrivals(chat, message);
            chat_append(chat, message);
        } else {
            message_free(chat, message);
        }
    }
}

void chat_add_request(struct chat *chat, struct jvalue messages) {
    add_messages(chat, messages, false);
}

void chat_add_echo(struct chat *chat, struct jvalue messages) {
    add_messages(chat, messages, true);
}
