/* What a snapshot takes from the state. It may be dropped on purpose, so it is a symptom only once
 * it comes back. What a delta removes is always meant. */
#pragma once

#include "core/symptoms/state_view.h"

enum { MOST_LOSSES = 16 };

/* Zeroed but for `ctx`, it is empty. */
struct losses {
    struct context *ctx;
    struct buffer list; /* owned; of struct loss, at most MOST_LOSSES */
};

/* Whether the snapshot has less of a list, a text or a number than `before`, the request's state.
 */
bool takes_from_request(const struct state_view *before, const struct state_view *snapshot);

/* For the snapshot being judged. `is_return` says that the run has had the same state before. */
void losses_note(struct losses *losses, const struct state_view *before,
                 const struct state_view *snapshot, bool is_return);
/* For each later state, whose text is `state`. Returns whether it reported. */
bool losses_judge(struct losses *losses, const struct state_view *view, struct jvalue state);
/* For a run that was not cut off, once its last state has been judged. */
void losses_judge_last(struct losses *losses);
/* A state went unseen, so it is not known whether progress came back or was made again. */
void losses_miss_state(struct losses *losses);
void losses_clear(struct losses *losses);
