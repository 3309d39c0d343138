/* What a MESSAGES_SNAPSHOT adds to this turn: copies, empty messages, and messages that come too
 * late for their place. */
#pragma once

#include "core/conversation/merge.h"
#include "core/symptoms/sites.h"

/* An empty message may yet be filled, so it is only noted in `empty`. */
void judge_additions(struct chat *chat, const struct merge *merge, struct suspect *empty);
/* For the end of the run. */
void judge_empty_message(struct context *ctx, const struct suspect *empty);

/* Whether the client draws anything for it. */
static inline bool is_visible(const struct chat_message *message) {
    return message->text.letters || message->attachments || !STAILQ_EMPTY(&message->calls) ||
           message->role == ROLE_TOOL || message->role == ROLE_ACTIVITY;
}
