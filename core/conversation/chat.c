#include "core/conversation/chat.h"

#include <stdlib.h>

/* The default limit then allows some 16 million steps, a tenth of a second or so. */
enum { BYTES_PER_STEP = 8 };

const char *const role_names[ROLE_COUNT] = {"user", "assistant", "system",  "developer",
                                            "tool", "reasoning", "activity"};

void chat_init(struct chat *chat, struct context *ctx) {
    *chat = (struct chat){.ctx = ctx, .turn = 1};
    chat->budget = (struct tree_budget){.max_bytes = limit_of(ctx, AGUI_LIMIT_CONVERSATION_BYTES),
                                        .max_depth = limit_of(ctx, AGUI_LIMIT_STATE_DEPTH),
                                        .account = &ctx->account,
                                        .hash_key = ctx->hash_key};
    TAILQ_INIT(&chat->messages);
}

void chat_fini(struct chat *chat) {
    table_fini(&chat->ids, NULL);
    account_adjust(&chat->ctx->account, &chat->bytes, 0);
    chat_init(chat, chat->ctx);
}

void chat_lose(struct chat *chat, enum skip_reason reason) {
    skip_from_here(chat->ctx, reason, NEED_CONVERSATION);
}

static bool lose_unless(struct chat *chat, bool is_well, enum skip_reason reason) {
    if (!is_well) {
        chat_lose(chat, reason);
    }
    return is_well;
}

bool chat_trusts(struct chat *chat, const struct buffer *buffer) {
    return lose_unless(chat, buffer->status == BUFFER_OK, SKIP_NO_MEMORY);
}

static bool charge(struct chat *chat, size_t bytes) {
    size_t room = chat->budget.max_bytes - chat->budget.used_bytes;
    bool is_granted =
        !chat_is_lost(chat) && lose_unless(chat, bytes <= room, SKIP_CONVERSATION_SIZE) &&
        lose_unless(chat, account_adjust(&chat->ctx->account, &chat->bytes, chat->bytes + bytes),
                    SKIP_NO_MEMORY);
    chat->budget.used_bytes += is_granted ? bytes : 0;
    return is_granted;
}

void *chat_alloc(struct chat *chat, size_t size) {
    if (!charge(chat, size + BLOCK_OVERHEAD_BYTES)) {
        return NULL;
    }
    void *block = calloc(1, size ? size : 1);
    lose_unless(chat, block != NULL, SKIP_NO_MEMORY);
    return block;
}

void chat_free(struct chat *chat, void *block, size_t size) {
    if (block) {
        free(block);
        chat->budget.used_bytes -= size + BLOCK_OVERHEAD_BYTES;
        account_adjust(&chat->ctx->account, &chat->bytes,
                       chat->bytes - size - BLOCK_OVERHEAD_BYTES);
    }
}

void chat_append_bytes(struct chat *chat, struct growing *growing, struct slice bytes) {
    size_t needed = growing->size + bytes.size;
    if (needed > growing->capacity) {
        size_t capacity = needed + growing->size / 2;
        void *larger = chat_alloc(chat, capacity);
        if (!larger) {
            return;
        }
        if (growing->data) {
            memcpy(larger, growing->data, growing->size);
        }
        chat_free(chat, growing->data, growing->capacity);
        *growing = (struct growing){larger, growing->size, capacity};
    }
    if (bytes.size) {
        memcpy((char *)growing->data + growing->size, bytes.data, bytes.size);
        growing->size = needed;
    }
}

bool chat_spend(struct chat *chat, size_t steps) {
    size_t most = limit_of(chat->ctx, AGUI_LIMIT_CONVERSATION_BYTES) / BYTES_PER_STEP;
    chat->steps += steps;
    return !chat_is_lost(chat) && lose_unless(chat, chat->steps <= most, SKIP_CONVERSATION_SIZE);
}

struct chat_id *chat_id_get(struct chat *chat, struct slice text) {
    if (!text.data || chat_is_lost(chat)) {
        return NULL;
    }
    if (!chat->base) {
        chat->base = digest_base(fingerprint_text(chat->ctx, SLICE("")));
    }
    struct entry probe = table_probe(&chat->ctx->hash_key, 0, text);
    struct chat_id *id = table_find(&chat->ids, &probe);
    if (!id && charge(chat, table_record_bytes(&probe, sizeof *id))) {
        id = table_add(&chat->ids, &probe, sizeof *id);
        lose_unless(chat, id != NULL, SKIP_NO_MEMORY);
    }
    return id;
}

struct chat_message *chat_message_new(struct chat *chat, struct chat_id *id, enum role role) {
    struct chat_message *message = id ? chat_alloc(chat, sizeof *message) : NULL;
    if (message) {
        STAILQ_INIT(&message->calls);
        message->id = id;
        message->role = role;
        message->turn = chat->turn;
    }
    return message;
}

struct chat_call *chat_call_new(struct chat *chat, struct chat_message *holder,
                                struct chat_id *id) {
    struct chat_call *call = id ? chat_alloc(chat, sizeof *call) : NULL;
    if (call) {
        call->id = id;
        call->holder = holder;
        STAILQ_INSERT_TAIL(&holder->calls, call, link);
    }
    return call;
}

void chat_index_call(struct chat_call *call) {
    call->id->has_several_calls = call->id->call != NULL;
    call->id->call = call->id->call ? call->id->call : call;
}

static void keep_first(struct chat_message **first, struct chat_message *message) {
    *first = *first && (*first)->rank <= message->rank ? *first : message;
}

static void index_message(struct chat *chat, struct chat_message *message, uint32_t rank) {
    chat->count++;
    message->rank = rank;
    message->last_result = NULL;
    keep_first(&message->id->message, message);
    if (message->answers) {
        keep_first(&message->answers->result, message);
    }
    for (struct chat_call *call = STAILQ_FIRST(&message->calls); call;
         call = STAILQ_NEXT(call, link)) {
        chat_index_call(call);
    }
}

void chat_append(struct chat *chat, struct chat_message *message) {
    if (message->role == ROLE_USER) {
        chat->question = message->id;
        message->turn = ++chat->turn;
    }
    TAILQ_INSERT_TAIL(&chat->messages, message, link);
    index_message(chat, message, (uint32_t)chat->count);
}

void chat_insert_result(struct chat *chat, struct chat_message *after,
                        struct chat_message *result) {
    TAILQ_INSERT_AFTER(&chat->messages, after, result, link);
    index_message(chat, result, after->rank);
}

void chat_unindex(struct chat *chat) {
    chat->count = 0;
    for (struct chat_message *at = TAILQ_FIRST(&chat->messages); at; at = TAILQ_NEXT(at, link)) {
        at->id->message = NULL;
        if (at->answers) {
            at->answers->result = NULL;
        }
        for (struct chat_call *call = STAILQ_FIRST(&at->calls); call;
             call = STAILQ_NEXT(call, link)) {
            call->id->call = NULL;
        }
    }
}

void chat_index(struct chat *chat) {
    for (struct chat_message *at = TAILQ_FIRST(&chat->messages); at; at = TAILQ_NEXT(at, link)) {
        index_message(chat, at, (uint32_t)chat->count);
    }
}
