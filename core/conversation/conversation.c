#include "core/conversation/conversation.h"

#include "core/conversation/lists.h"

void conversation_init(struct conversation *conversation, struct context *ctx) {
    *conversation = (struct conversation){.is_wanted = config_has_symptoms(ctx->config)};
    chat_init(&conversation->chat, ctx);
}

void conversation_fini(struct conversation *conversation) {
    chat_fini(&conversation->chat);
}

void conversation_read_request(struct conversation *conversation, struct jvalue messages,
                               struct jvalue state) {
    (void)state;
    chat_add_request(&conversation->chat, messages);
}

static struct chat_id *id_in(struct chat *chat, const struct event *event, enum field field) {
    return chat_id_get(chat, text_of(chat->ctx, event_field(event, field)));
}

static fingerprint fingerprint_in(struct chat *chat, const struct event *event, enum field field) {
    return fingerprint_of(chat->ctx, event_field(event, field));
}

static struct chat_message *new_streamed(struct chat *chat, struct chat_id *id, enum role role,
                                         const struct event *event) {
    struct chat_message *message = chat_message_new(chat, id, role);
    if (message) {
        message->arrival = arrival_now(chat, true);
        message->subagent = fingerprint_in(chat, event, FIELD_SUBAGENT_RUN_ID);
    }
    return message;
}

void conversation_start_text(struct conversation *conversation, struct chat_id *id,
                             const struct event *event, bool is_reasoning) {
    struct chat *chat = &conversation->chat;
    if (!id->message) {
        enum role named =
            slice_find(JVALUE_PREFIX(event_field(event, FIELD_ROLE)), role_names, ROLE_TOOL);
        enum role role = is_reasoning         ? ROLE_REASONING
                         : named == ROLE_TOOL ? ROLE_ASSISTANT
                                              : named;
        struct chat_message *message = new_streamed(chat, id, role, event);
        if (message) {
            message->name = is_reasoning ? 0 : fingerprint_in(chat, event, FIELD_NAME);
            chat_append(chat, message);
        }
    }
}

void conversation_add_text(struct conversation *conversation, struct chat_id *id,
                           const struct event *event, struct slice delta) {
    (void)event;
    struct chat_message *message = id->message;
    if (!message || message->role == ROLE_ACTIVITY) {
        return;
    }
    if (message->has_parts) {
        /* The client starts afresh where the content is no string. */
        message->has_parts = false;
        message->attachments = 0;
        message->text = (struct digest){0};
    }
    message->text = digest_add(message->text, conversation->chat.base, delta);
    message->deltas += delta.size > 0;
    message->grown_at = conversation->chat.ctx->place.index;
}

/* A parent that is no assistant's message counts as none. */
static struct chat_message *find_or_make_holder(struct chat *chat, struct chat_id *call,
                                                const struct event *event) {
    struct chat_id *parent = jvalue_is_nonempty_string(event_field(event, FIELD_PARENT_MESSAGE_ID))
                                 ? id_in(chat, event, FIELD_PARENT_MESSAGE_ID)
                                 : NULL;
    if (parent && parent->message && parent->message->role == ROLE_ASSISTANT) {
        return parent->message;
    }
    struct chat_id *id = parent && !parent->message ? parent : call;
    struct chat_message *holder = new_streamed(chat, id, ROLE_ASSISTANT, event);
    if (holder) {
        chat_append(chat, holder);
    }
    return holder;
}

void conversation_start_call(struct conversation *conversation, struct chat_id *id,
                             const struct event *event) {
    struct chat *chat = &conversation->chat;
    struct chat_call *call = id->call;
    if (call) {
        call->is_restarted = true;
    } else {
        struct chat_message *holder = find_or_make_holder(chat, id, event);
        call = holder ? chat_call_new(chat, holder, id) : NULL;
        if (!call) {
            return;
        }
        call->subagent = fingerprint_in(chat, event, FIELD_SUBAGENT_RUN_ID);
        id->call_arrival = arrival_now(chat, true);
        chat_index_call(call);
    }
    call->is_as_streamed = true;
    call->tool = fingerprint_in(chat, event, FIELD_TOOL_CALL_NAME);
}

void conversation_add_arguments(struct conversation *conversation, struct chat_id *id,
                                const struct event *event) {
    struct chat *chat = &conversation->chat;
    struct chat_call *call = id->call;
    if (call) {
        call->arguments =
            digest_add(call->is_restarted ? (struct digest){0} : call->arguments, chat->base,
                       text_of(chat->ctx, event_field(event, FIELD_DELTA)));
        call->is_restarted = false;
    }
}

/* The message that a result with both of these ids replaces, or NULL. */
static struct chat_message *find_result(struct chat *chat, const struct chat_id *id,
                                        const struct chat_id *call) {
    struct chat_message *at = id->message ? call->result : NULL;
    while (at && (at->id != id || at->answers != call)) {
        at = chat_spend(chat, 1) ? TAILQ_NEXT(at, link) : NULL;
    }
    return at;
}

static bool holds(struct chat *chat, const struct chat_message *message, const struct chat_id *id) {
    const struct chat_call *call = STAILQ_FIRST(&message->calls);
    while (call && call->id != id && chat_spend(chat, 1)) {
        call = STAILQ_NEXT(call, link);
    }
    return call != NULL;
}

/* Of several with that call, the last that has no result yet, or else the last. */
static struct chat_message *find_holder(struct chat *chat, const struct chat_id *id) {
    if (!id->call || !id->has_several_calls) {
        return id->call ? id->call->holder : NULL;
    }
    struct chat_message *last = NULL;
    bool is_answered = false;
    for (struct chat_message *at = TAILQ_LAST(&chat->messages, chat_list);
         at && chat_spend(chat, 1); at = TAILQ_PREV(at, chat_list, link)) {
        if (at->answers == id) {
            is_answered = true;
        } else if (holds(chat, at, id)) {
            if (!is_answered) {
                return at;
            }
            last = last ? last : at;
            is_answered = false;
        }
    }
    return last;
}

static void place_result(struct chat *chat, struct chat_message *result) {
    struct chat_message *holder = find_holder(chat, result->answers);
    if (!holder) {
        chat_append(chat, result);
        return;
    }
    struct chat_message *after = holder->last_result ? holder->last_result : holder;
    for (struct chat_message *next; (next = TAILQ_NEXT(after, link)) &&
                                    (next->role == ROLE_TOOL || next->role == ROLE_ACTIVITY);) {
        after = next;
    }
    chat_insert_result(chat, after, result);
    holder->last_result = result;
}

struct answer conversation_add_result(struct conversation *conversation,
                                      const struct event *event) {
    struct chat *chat = &conversation->chat;
    struct chat_id *id = id_in(chat, event, FIELD_MESSAGE_ID);
    struct chat_id *call = id_in(chat, event, FIELD_TOOL_CALL_ID);
    struct answer answer = {id && call ? find_result(chat, id, call) : NULL, false};
    if (!answer.result && call && (answer.result = new_streamed(chat, id, ROLE_TOOL, event))) {
        answer.is_second = call->result != NULL;
        answer.result->answers = call;
        call->result_arrival = answer.is_second ? call->result_arrival : answer.result->arrival;
        place_result(chat, answer.result);
    }
    if (answer.result) {
        message_set_content(chat, answer.result, event_field(event, FIELD_CONTENT));
    }
    return answer;
}

static void set_activity(struct chat *chat, const struct event *event) {
    struct chat_id *id = id_in(chat, event, FIELD_MESSAGE_ID);
    struct chat_message *old = id ? id->message : NULL;
    if (old && jvalue_is_false(event_field(event, FIELD_REPLACE))) {
        return;
    }
    struct chat_message *activity =
        old && old->role == ROLE_ACTIVITY ? old : new_streamed(chat, id, ROLE_ACTIVITY, event);
    if (!activity) {
        return;
    }
    activity->name = fingerprint_in(chat, event, FIELD_ACTIVITY_TYPE);
    if (!old) {
        chat_append(chat, activity);
    } else if (old != activity) {
        chat_spend(chat, chat->count);
        chat_unindex(chat);
        TAILQ_INSERT_BEFORE(old, activity, link);
        TAILQ_REMOVE(&chat->messages, old, link);
        chat_message_free(chat, old);
        chat_index(chat);
    }
}

static void patch_activity(struct chat *chat, const struct event *event) {
    const struct chat_id *id = id_in(chat, event, FIELD_MESSAGE_ID);
    if (id && id->message && id->message->role == ROLE_ACTIVITY) {
        id->message->name = fingerprint_in(chat, event, FIELD_ACTIVITY_TYPE);
    }
}

void conversation_apply(struct conversation *conversation, struct chat_id *id,
                        const struct event *event) {
    (void)id;
    struct chat *chat = &conversation->chat;
    if (event->type == EVENT_RUN_STARTED) {
        chat_add_echo(chat, jvalue_get(event_field(event, FIELD_INPUT), "messages"));
    } else if (event->type == EVENT_ACTIVITY_SNAPSHOT) {
        set_activity(chat, event);
    } else if (event->type == EVENT_ACTIVITY_DELTA) {
        patch_activity(chat, event);
    }
}
