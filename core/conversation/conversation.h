/* The conversation: what @ag-ui/client holds after the request and each event. The rules have
 * judged an event first, and have worked out which message or call a chunk belongs to; that is the
 * `id` below. Events and requests are borrowed for the call. */
#pragma once

#include "core/conversation/merge.h"

/* It must not move. */
struct conversation {
    struct chat chat;
    bool is_wanted;     /* for symptoms, or for its text */
    int64_t started_at; /* the latest event that started a message or a call */
};

void conversation_init(struct conversation *conversation, struct context *ctx);
void conversation_fini(struct conversation *conversation);
/* Has it keep all that the client holds. Call it before any input. */
void conversation_keep_text(struct conversation *conversation);

/* Whether to apply the next event. The client applies none from the one that fails it. It drops
 * one whose type is misspelt, which the rules take for what was meant. */
static inline bool conversation_goes_on(const struct conversation *conversation) {
    const struct chat *chat = &conversation->chat;
    const struct context *ctx = chat->ctx;
    return conversation->is_wanted && !ctx->findings.client_stopped && !chat_is_lost(chat) &&
           !(chat->kept && ctx->findings.misspelt_at == ctx->place.index);
}

void conversation_read_request(struct conversation *conversation, struct jvalue messages,
                               struct jvalue state);

/* Each takes the event of its name, or a chunk that stands for it. */
void conversation_start_text(struct conversation *conversation, struct chat_id *id,
                             const struct event *event, bool is_reasoning);
/* `delta` is the text of the event's delta. */
void conversation_add_text(struct conversation *conversation, struct chat_id *id,
                           const struct event *event, struct slice delta);
void conversation_start_call(struct conversation *conversation, struct chat_id *id,
                             const struct event *event);
void conversation_add_arguments(struct conversation *conversation, struct chat_id *id,
                                const struct event *event);

/* What a TOOL_CALL_RESULT did. */
struct answer {
    struct chat_message *result; /* NULL if the chat is lost */
    bool is_second;              /* the call had a result in another message */
};
struct answer conversation_add_result(struct conversation *conversation, const struct event *event);

/* For all other events but MESSAGES_SNAPSHOT, which chat_merge() takes. `id` is that of the message
 * or call that an END event closes, and otherwise NULL. */
void conversation_apply(struct conversation *conversation, struct chat_id *id,
                        const struct event *event);
