#include "core/conversation/conversation.h"

#include "core/conversation/keep.h"
#include "core/conversation/lists.h"

void conversation_init(struct conversation *conversation, struct context *ctx) {
    *conversation = (struct conversation){.is_wanted = config_has_symptoms(ctx->config)};
    chat_init(&conversation->chat, ctx);
}

void conversation_fini(struct conversation *conversation) {
    struct chat *chat = &conversation->chat;
    for (struct chat_message *next, *at = TAILQ_FIRST(&chat->messages); at; at = next) {
        next = TAILQ_NEXT(at, link);
        message_free(chat, at);
    }
    if (chat->kept) {
        keep_fini(chat);
    }
    chat_fini(chat);
}

void conversation_keep_text(struct conversation *conversation) {
    conversation->is_wanted = true;
    if (!conversation->chat.kept) {
        keep_begin(&conversation->chat);
    }
}

void conversation_read_request(struct conversation *conversation, struct jvalue messages,
                               struct jvalue state) {
    chat_add_request(&conversation->chat, messages);
    if (conversation->chat.kept && state.kind != J_NULL) {
        keep_state(&conversation->chat, state);
    }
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
        if (message && chat->kept) {
            keep_new_text(chat, message, event);
        }
    }
    conversation->started_at = chat->ctx->place.index;
    if (chat->kept) {
        keep_mention(chat, id, words_of_text(id), event);
    }
}

/* The client hands the metadata of such a chunk to the start, and makes no content of it. */
static bool is_bare_opening(const struct conversation *conversation, const struct event *event) {
    return conversation->started_at == conversation->chat.ctx->place.index &&
           !jvalue_exists(event_field(event, FIELD_DELTA)) &&
           event_field(event, FIELD_RAW_EVENT).kind <= J_NULL;
}

void conversation_add_text(struct conversation *conversation, struct chat_id *id,
                           const struct event *event, struct slice delta) {
    struct chat *chat = &conversation->chat;
    struct chat_message *message = id->message;
    if (!message || message->role == ROLE_ACTIVITY ||
        (!delta.data && is_bare_opening(conversation, event))) {
        return;
    }
    if (message->has_parts) {
        /* The client starts afresh where the content is no string. */
        message->has_parts = false;
        message->attachments = 0;
        message->text = (struct digest){0};
    }
    message->text = digest_add(message->text, chat->base, delta);
    message->deltas += delta.size > 0;
    message->grown_at = chat->ctx->place.index;
    if (chat->kept) {
        words_add_content(chat, message->words, event_field(event, FIELD_DELTA));
        keep_mention(chat, id, message->words, event);
    }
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
    if (holder && chat->kept) {
        keep_new_holder(chat, holder, id == call ? FIELD_TOOL_CALL_ID : FIELD_PARENT_MESSAGE_ID,
                        event);
    }
    return holder;
}

static struct chat_call *add_call(struct chat *chat, struct chat_id *id,
                                  const struct event *event) {
    struct chat_message *holder = find_or_make_holder(chat, id, event);
    struct chat_call *call = holder ? chat_call_new(chat, holder, id) : NULL;
    if (!call) {
        return NULL;
    }
    call->subagent = fingerprint_in(chat, event, FIELD_SUBAGENT_RUN_ID);
    id->call_arrival = arrival_now(chat, true);
    chat_index_call(call);
    if (chat->kept) {
        keep_new_call(chat, call, event);
    }
    size_t bytes = event->scan.value.size;
    for (struct chat_message *twin = holder->twin; twin && chat_spend(chat, bytes);
         twin = twin->twin) {
        call_twin(chat, call, twin);
        id->has_several_calls = true;
    }
    return call;
}

void conversation_start_call(struct conversation *conversation, struct chat_id *id,
                             const struct event *event) {
    struct chat *chat = &conversation->chat;
    struct chat_call *call = id->call;
    if (!id->unended_in_run || id->unended_in_run != chat->ctx->run_serial) {
        id->takes_new_arguments = call != NULL;
    }
    id->unended_in_run = 0;
    conversation->started_at = chat->ctx->place.index;
    if (call) {
        call->is_restarted = true;
    } else if (!(call = add_call(chat, id, event))) {
        return;
    }
    call->is_as_streamed = true;
    call->tool = fingerprint_in(chat, event, FIELD_TOOL_CALL_NAME);
    if (chat->kept) {
        if (call->is_restarted) {
            keep_tool_name(chat, call, event);
        }
        keep_mention(chat, id, call->words, event);
    }
}

void conversation_add_arguments(struct conversation *conversation, struct chat_id *id,
                                const struct event *event) {
    struct chat *chat = &conversation->chat;
    struct chat_call *call = id->call;
    if (!call || is_bare_opening(conversation, event)) {
        return;
    }
    struct jvalue delta = event_field(event, FIELD_DELTA);
    call->arguments = digest_add(id->takes_new_arguments ? (struct digest){0} : call->arguments,
                                 chat->base, text_of(chat->ctx, delta));
    if (chat->kept) {
        words_add_arguments(chat, call->words, delta, id->takes_new_arguments);
        keep_mention(chat, id, call->words, event);
    }
    call->is_restarted = id->takes_new_arguments = false;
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
    if (answer.result && chat->kept) {
        keep_result(chat, answer.result, event);
        keep_mention(chat, id, answer.result->words, event);
    }
    return answer;
}

static void set_activity(struct chat *chat, struct chat_id *id, const struct event *event) {
    struct chat_message *old = id->message;
    if (old && jvalue_is_false(event_field(event, FIELD_REPLACE))) {
        return;
    }
    struct chat_message *activity =
        old && old->role == ROLE_ACTIVITY ? old : new_streamed(chat, id, ROLE_ACTIVITY, event);
    if (!activity) {
        return;
    }
    activity->name = fingerprint_in(chat, event, FIELD_ACTIVITY_TYPE);
    if (chat->kept) {
        keep_activity(chat, activity, event);
    }
    if (!old) {
        chat_append(chat, activity);
    } else if (old != activity) {
        chat_spend(chat, chat->count);
        chat_unindex(chat);
        TAILQ_INSERT_AFTER(&chat->messages, old, activity, link);
        TAILQ_REMOVE(&chat->messages, old, link);
        message_free(chat, old);
        chat_index(chat);
    }
}

static void apply_to_activity(struct chat *chat, const struct event *event) {
    struct chat_id *id = id_in(chat, event, FIELD_MESSAGE_ID);
    if (id && event->type == EVENT_ACTIVITY_SNAPSHOT) {
        set_activity(chat, id, event);
    }
    struct chat_message *activity =
        id && id->message && id->message->role == ROLE_ACTIVITY ? id->message : NULL;
    if (chat->kept) {
        keep_mention(chat, id, activity ? activity->words : NULL, event);
    }
    /* Without its content, we take it that the patch applies. */
    if (activity && event->type == EVENT_ACTIVITY_DELTA &&
        (!chat->kept || keep_activity_delta(chat, activity, event))) {
        activity->name = fingerprint_in(chat, event, FIELD_ACTIVITY_TYPE);
    }
}

/* For the events that change nothing but words and state. */
static void apply_to_kept(struct chat *chat, struct chat_id *id, const struct event *event) {
    if (id) {
        bool is_call = event->type == EVENT_TOOL_CALL_END;
        keep_mention(chat, id, is_call ? words_of_call(id) : words_of_text(id), event);
    } else if (event->type == EVENT_STATE_SNAPSHOT) {
        keep_state(chat, event_field(event, FIELD_SNAPSHOT));
    } else if (event->type == EVENT_STATE_DELTA) {
        keep_state_delta(chat, event_field(event, FIELD_DELTA));
    } else if (event->type == EVENT_REASONING_ENCRYPTED_VALUE &&
               (id = id_in(chat, event, FIELD_ENTITY_ID))) {
        keep_encrypted_value(chat, id, event);
    }
}

void conversation_apply(struct conversation *conversation, struct chat_id *id,
                        const struct event *event) {
    struct chat *chat = &conversation->chat;
    if (id && !id->call && event->type == EVENT_TOOL_CALL_END) {
        id->unended_in_run = (uint32_t)chat->ctx->run_serial;
    }
    if (event->type == EVENT_RUN_STARTED) {
        chat_add_echo(chat, jvalue_get(event_field(event, FIELD_INPUT), "messages"));
    } else if (event->type == EVENT_ACTIVITY_SNAPSHOT || event->type == EVENT_ACTIVITY_DELTA) {
        apply_to_activity(chat, event);
    } else if (chat->kept) {
        apply_to_kept(chat, id, event);
    }
}
