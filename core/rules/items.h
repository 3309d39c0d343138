/* Opening, continuing and closing: the same for text, calls, reasoning messages and spans. */
#pragma once

#include "core/rules/content.h"

struct items {
    struct context *ctx;
    struct ids *ids;
    struct calls *calls;
    struct content *content;
    TAILQ_HEAD(, item) open[ITEM_KINDS]; /* each in order of opening */
    uint64_t retired_starts[2];          /* THINKING messages and spans so far */
};

struct traits traits_of(struct context *ctx, enum id_space kind, const struct event *event);
/* THINKING events have no ids: each START gets a fresh item, and the others use the latest. */
struct item *item_for_retired_event(struct items *items, enum id_space kind, bool is_start);
/* Under 0.x, a closed text message or call cannot be opened again in its run. */
bool item_stays_closed(const struct context *ctx, const struct item *item);
void item_start(struct items *items, struct item *item, const struct event *event,
                struct owner *tag);
/* For an item whose missing START has been reported, so that its later events draw nothing. */
void item_open_silently(struct items *items, struct item *item, struct owner *tag);
void item_continue(struct items *items, struct item *item, const struct event *event,
                   struct owner *tag);
/* Whether item_continue() has anything to do for an untagged event. For most tokens it has not. */
static inline bool item_wants_delta(const struct item *item, const struct event *event) {
    return !item->run.open || item->entry.space == SPACE_CALL || item->history.size ||
           !jvalue_is_nonempty_string(event_field(event, FIELD_DELTA));
}
void item_end(struct items *items, struct item *item, struct owner *tag);
void judge_open_items(struct items *items, enum id_space kind);
/* Forgets what is open, and frees the text that the run's items hold. */
void items_reset(struct items *items);
