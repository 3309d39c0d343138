/* Writes what a chat has kept as the client holds it. Strings keep a peer's spelling, so the text
 * may have invalid UTF-8 in them. The status of `out` tells of any failure. */
#pragma once

#include "core/conversation/keep.h"

/* Whether the chat was kept, and no limit has kept anything from it. */
bool chat_is_held_whole(const struct chat *chat);

void write_held_message(const struct chat_message *message, struct buffer *out);
void write_held_state(const struct chat *chat, struct buffer *out);
