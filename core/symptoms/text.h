/* Streamed text: where it lands, and whether it was there already. */
#pragma once

#include "core/symptoms/sites.h"

/* Messages of one token each, one right after another. */
struct token_row {
    uint32_t length;
    uint32_t joined; /* those that begin or end with a space */
    int64_t began_at;
};

struct text_watch {
    struct chat *chat;
    const struct chat_id *current;  /* of the message that got the latest text */
    const struct chat_id *checked;  /* the same, until a result or a snapshot comes */
    const struct chat_id *answered; /* of the call that got the latest result */
    struct digest before[2];        /* the current message, before its last two deltas */
    struct digest previous_answer;
    struct token_row row;
    struct suspect misplaced;
    int64_t spoke_at; /* the event that last began or resumed an assistant's text, or 0 */
};

void text_watch_on_request(struct text_watch *watch);
/* Call it before the delta is applied. */
void text_watch_on_delta(struct text_watch *watch, const struct chat_id *id, struct slice delta);
void text_watch_end_run(struct text_watch *watch);
