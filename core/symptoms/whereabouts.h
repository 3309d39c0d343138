/* Where a snapshot has put what the client showed before it, under whatever id. */
#pragma once

#include "core/conversation/merge.h"
#include "core/symptoms/lookup.h"

/* The new text of one role, once it is needed. Pieces are mostly stored in the order in which they
 * came, so each search goes on from the last. */
struct joined_text {
    bool is_made;
    struct buffer text;
    struct slice rest;
    size_t listed;    /* the message in which the last match began */
    uint64_t letters; /* from the start of that message to `rest` */
    size_t restarts;
};

/* It borrows the merge, and must end before it. */
struct whereabouts {
    struct chat *chat;
    const struct merge *merge;
    struct lookup by_content; /* gives positions in `found`, from 1 */
    struct newcomer *found;   /* the messages and calls with new ids */
    size_t found_room;
    struct joined_text joined[2]; /* by the assistant, and by the user */
};

/* False if that has lost the chat. Either way, whereabouts_fini() must follow. */
bool whereabouts_init(struct whereabouts *where, struct chat *chat, const struct merge *merge);
void whereabouts_fini(struct whereabouts *where);

struct new_place {
    const struct chat_message *message; /* NULL if the text is gone */
    bool is_renamed;                    /* it is the same message under a new id */
    bool is_certain;                    /* a short text may be part of another by chance */
};

/* A message with a new id is given out only once. With `search`, the text may also be part of
 * others, or spread over them. */
struct new_place find_text(struct whereabouts *where, const struct former *old, bool search);
/* NULL if it is gone. */
const struct chat_call *find_call(const struct whereabouts *where, const struct chat_call *old);
