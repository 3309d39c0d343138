/* Messages that come whole: in the request, in its echo in RUN_STARTED, and in a snapshot. */
#pragma once

#include "core/conversation/chat.h"

/* The caller owns the message. NULL for one that the client drops, such as of an unknown role. */
struct chat_message *message_read(struct chat *chat, const struct jwalk *item, bool is_from_agent);
/* Frees its calls and words too. Accepts NULL. */
void message_free(struct chat *chat, struct chat_message *message);
/* The same message once more, for another place of the list. What changes one changes both. */
struct chat_message *message_twin(struct chat *chat, struct chat_message *message);
/* Adds a message's call to a twin of that message, but not to the index. */
void call_twin(struct chat *chat, const struct chat_call *call, struct chat_message *twin);
/* Takes `content` as the whole of a message's content. */
void message_set_content(struct chat *chat, struct chat_message *message, struct jvalue content);
/* Notes that the calls and the result in a listed message are shown from now on, unless they are
 * already. Call it before the message is indexed. */
void message_note_arrivals(struct chat *chat, const struct chat_message *message);

void chat_add_request(struct chat *chat, struct jvalue messages);
/* Adds those with a new id. */
void chat_add_echo(struct chat *chat, struct jvalue messages);
