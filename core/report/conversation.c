/* The conversation in the public API. */
#include "core/report/conversation.h"

#include "core/exchange/exchange.h"

void agui_validator_keep_conversation(agui_validator *validator) {
    const struct context *ctx = &validator->ctx;
    /* Any later, and a part would be missing. */
    if (ctx->stage == STAGE_REQUEST && ctx->request_kind == REQUEST_UNKNOWN) {
        conversation_keep_text(&validator->groups.conversation);
    }
}

char *agui_validator_conversation(const agui_validator *validator, agui_format format, bool color) {
    const struct chat *chat = &validator->groups.conversation.chat;
    if ((format != AGUI_FORMAT_JSON && format != AGUI_FORMAT_TEXT) || !chat_is_held_whole(chat)) {
        return NULL;
    }
    struct writer out = writer_new(color);
    (format == AGUI_FORMAT_JSON ? write_conversation_json : write_conversation_text)(&out, chat);
    return writer_finish(&out);
}
