/* What each step of the conversation does to the words and the state. Call these only if
 * `chat->kept` is set. Values and events are borrowed for the call. */
#pragma once

#include "core/conversation/remarks.h"
#include "core/conversation/words.h"
#include "core/decode/event.h"

/* What a chat keeps besides the words of its messages. It must not move. */
struct kept {
    struct kept_value state; /* absent for {} */
    struct remarks remarks;
};

/* Leaves `chat->kept` NULL if there is no room. */
void keep_begin(struct chat *chat);
void keep_fini(struct chat *chat);

void keep_state(struct chat *chat, struct jvalue state);
void keep_state_delta(struct chat *chat, struct jvalue steps);

/* A message that came whole. Its calls must have been read. */
void keep_listed(struct chat *chat, struct chat_message *message, struct jvalue source,
                 bool is_from_agent);

/* The words of a message or a call that this event has just made. */
void keep_new_text(struct chat *chat, struct chat_message *message, const struct event *event);
void keep_new_holder(struct chat *chat, struct chat_message *holder, enum field id,
                     const struct event *event);
void keep_new_call(struct chat *chat, struct chat_call *call, const struct event *event);

/* These set a message that is new, or that the event replaces. */
void keep_result(struct chat *chat, struct chat_message *result, const struct event *event);
void keep_activity(struct chat *chat, struct chat_message *activity, const struct event *event);

void keep_tool_name(struct chat *chat, struct chat_call *call, const struct event *event);
/* Returns whether the patch applied. */
bool keep_activity_delta(struct chat *chat, struct chat_message *activity,
                         const struct event *event);
void keep_encrypted_value(struct chat *chat, const struct chat_id *id, const struct event *event);

/* The event is about `id`, and adds its metadata to `words`, which may be NULL. */
void keep_mention(struct chat *chat, const struct chat_id *id, struct words *words,
                  const struct event *event);

/* Each is NULL if events with this id change nothing. */
static inline struct words *words_of_text(const struct chat_id *id) {
    return id->message && id->message->role != ROLE_ACTIVITY ? id->message->words : NULL;
}

static inline struct words *words_of_call(const struct chat_id *id) {
    return id->call ? id->call->words : NULL;
}
