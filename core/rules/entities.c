#include "core/rules/entities.h"

const struct item_kind item_kinds[ITEM_KINDS] = {
    [SPACE_TEXT] = {.noun = "text message",
                    .start_type = "TEXT_MESSAGE_START",
                    .end_type = "TEXT_MESSAGE_END",
                    .id_field = FIELD_MESSAGE_ID,
                    .id_pointer = "/messageId",
                    .trait_fields = {FIELD_ROLE, FIELD_NAME},
                    .trait_pointers = {"/role", "/name"},
                    .content_not_open = CHECK_TEXT_CONTENT_NOT_OPEN,
                    .end_not_open = CHECK_TEXT_END_NOT_OPEN,
                    .started_twice = CHECK_TEXT_STARTED_TWICE,
                    .left_open = CHECK_TEXT_LEFT_OPEN,
                    .wrong_owner = CHECK_OWNER_MISMATCH},
    [SPACE_CALL] = {.noun = "tool call",
                    .start_type = "TOOL_CALL_START",
                    .end_type = "TOOL_CALL_END",
                    .id_field = FIELD_TOOL_CALL_ID,
                    .id_pointer = "/toolCallId",
                    .trait_fields = {FIELD_TOOL_CALL_NAME, FIELD_PARENT_MESSAGE_ID},
                    .trait_pointers = {"/toolCallName", "/parentMessageId"},
                    .content_not_open = CHECK_CALL_ARGS_NOT_OPEN,
                    .end_not_open = CHECK_CALL_END_NOT_OPEN,
                    .started_twice = CHECK_CALL_STARTED_TWICE,
                    .left_open = CHECK_CALL_LEFT_OPEN,
                    .wrong_owner = CHECK_OWNER_MISMATCH},
    [SPACE_REASONING] = {.noun = "reasoning message",
                         .start_type = "REASONING_MESSAGE_START",
                         .end_type = "REASONING_MESSAGE_END",
                         .id_field = FIELD_MESSAGE_ID,
                         .id_pointer = "/messageId",
                         .content_not_open = CHECK_REASONING_CONTENT_NOT_OPEN,
                         .end_not_open = CHECK_REASONING_END_NOT_OPEN,
                         .started_twice = CHECK_REASONING_STARTED_TWICE,
                         .left_open = CHECK_REASONING_LEFT_OPEN,
                         .wrong_owner = CHECK_OWNER_MISMATCH_OTHER},
    [SPACE_SPAN] = {.noun = "reasoning span",
                    .start_type = "REASONING_START",
                    .end_type = "REASONING_END",
                    .id_field = FIELD_MESSAGE_ID,
                    .id_pointer = "/messageId",
                    .end_not_open = CHECK_REASONING_END_NOT_OPEN,
                    .started_twice = CHECK_REASONING_STARTED_TWICE,
                    .left_open = CHECK_REASONING_LEFT_OPEN,
                    .wrong_owner = CHECK_OWNER_MISMATCH_OTHER},
};

struct owner *owner_get(struct ids *ids, struct jvalue id) {
    struct owner *owner = ids_get(ids, SPACE_OWNER, id, sizeof *owner, NULL);
    if (owner && owner->run != ids->ctx->run_serial) {
        owner->run = ids->ctx->run_serial;
        owner->chunk_stream.owner = owner;
        owner->state = SUBAGENT_UNANNOUNCED;
        owner->first_tagged_at = NO_EVENT;
        owner->spare_ends = 0;
    }
    return owner;
}

struct message *message_get(struct ids *ids, struct jvalue id) {
    return ids_get(ids, SPACE_MESSAGE, id, sizeof(struct message), NULL);
}

static struct item *in_this_run(const struct context *ctx, struct item *item) {
    if (item && item->run.serial != ctx->run_serial) {
        item->run = (struct item_in_run){.serial = ctx->run_serial};
    }
    return item;
}

static bool set_up(struct ids *ids, struct item *item, struct jvalue id) {
    item->first_opened_at = item->opened_at = item->closed_at.index = NO_EVENT;
    item->text = scratch_buffer(ids->ctx);
    item->claim = &item->call_claim;
    if (item->entry.space == SPACE_CALL) {
        return true;
    }
    struct message *message = item->message = message_get(ids, id);
    if (!message) {
        return false;
    }
    bool is_text = item->entry.space == SPACE_TEXT;
    item->claim = is_text ? &message->text_claim : &message->reasoning_claim;
    if (is_text && message->in_request && message->kind == MESSAGE_TEXT) {
        item->was_closed = true;
        item->traits = message->traits;
        item->history = message->history;
    }
    return true;
}

struct item *item_get(struct ids *ids, enum id_space kind, struct jvalue id) {
    bool is_new = false;
    struct item *item = ids_get(ids, kind, id, sizeof *item, &is_new);
    return is_new && !set_up(ids, item, id) ? NULL : in_this_run(ids->ctx, item);
}

struct item *item_find(struct ids *ids, enum id_space kind, struct jvalue id) {
    return in_this_run(ids->ctx, ids_find(ids, kind, id));
}

fingerprint tool_of_call(struct ids *ids, struct jvalue id) {
    const struct item *call = ids_find(ids, SPACE_CALL, id);
    return call ? call->tool_name : 0;
}

void entity_release(struct entry *record) {
    if (record->space < ITEM_KINDS) {
        buffer_fini(&((struct item *)record)->text);
    }
}
