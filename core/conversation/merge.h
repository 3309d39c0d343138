/* MESSAGES_SNAPSHOT, as the client merges it: messages with a known id are replaced where they are,
 * new ones go to the end, and the rest are dropped, but for reasoning and activities. */
#pragma once

#include "core/conversation/chat.h"
#include "core/decode/event.h"

/* A message of the snapshot. */
struct listed {
    struct chat_message *message;
    struct jvalue source; /* borrowed from the event */
    size_t index;         /* in the event's list */
    bool is_new;          /* the client had no message with its id */
    bool is_shown;        /* false if a later one has taken the place of both */
};

/* A message that the client had. */
struct former {
    struct chat_message *message;
    bool is_kept; /* the snapshot does not speak for it, so it is still in the list */
};

/* Both sides of a merge, so that they can be compared. */
struct merge {
    struct former *before;
    size_t before_count;
    struct listed *listed;
    size_t listed_count;
    size_t listed_room;
    struct chat_id *question; /* as it was before */
};

/* False if the chat is lost. Either way, merge_fini() must follow before any other change. */
bool chat_merge(struct chat *chat, const struct event *snapshot, struct merge *merge);
/* Frees the messages that are no longer shown. */
void merge_fini(struct chat *chat, struct merge *merge);
