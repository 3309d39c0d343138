/* The conversation in the public API. */
#include "core/report/conversation.h"

#include "core/exchange/exchange.h"
#include "core/report/surfaces.h"

void agui_validator_keep_conversation(agui_validator *validator) {
    const struct context *ctx = &validator->ctx;
    /* Any later, and a part would be missing. */
    if (ctx->stage == STAGE_REQUEST && ctx->request_kind == REQUEST_UNKNOWN) {
        conversation_keep_text(&validator->groups.conversation);
        validator->groups.a2ui.keeps_bare_surfaces = true;
    }
}

char *agui_validator_conversation(const agui_validator *validator, agui_format format, bool color) {
    const struct chat *chat = &validator->groups.conversation.chat;
    if ((format != AGUI_FORMAT_JSON && format != AGUI_FORMAT_TEXT) || !chat_is_held_whole(chat)) {
        return NULL;
    }
    struct writer out = writer_new(color);
    if (format == AGUI_FORMAT_JSON) {
        write_conversation_json(&out, chat);
    } else {
        write_conversation_text(&out, chat, &validator->groups.a2ui);
    }
    return writer_finish(&out);
}

char *agui_validator_surfaces(const agui_validator *validator) {
    const struct chat *chat = &validator->groups.conversation.chat;
    if (!chat_is_held_whole(chat)) {
        return NULL;
    }
    struct writer out = writer_new(false);
    write_surfaces_json(&out, chat, &validator->groups.a2ui);
    return writer_finish(&out);
}
