/* What streams into an item. Text is kept only where a rule needs it: a call's arguments until they
 * prove to be JSON, and what streams under an id that the request already holds. */
#pragma once

#include "core/rules/calls.h"

struct content {
    struct context *ctx;
    struct calls *calls;
    size_t held_bytes; /* in all items together, up to max-argument-bytes */
    /* The event count when arguments, or a call's chunk, last came that could be for any open call.
     */
    int64_t arguments_lost_at;
    int64_t call_chunks_lost_at;
};

/* For each opening of the item. */
void content_begin_part(struct content *content, struct item *item);
void content_append(struct content *content, struct item *item, struct jvalue delta);
void content_judge_closed(struct content *content, struct item *item);
/* Judges arguments that stopped short, now that no more can come. */
void content_judge_unfinished(struct content *content, bool run_was_cut);
void content_discard(struct content *content, struct item *item);
