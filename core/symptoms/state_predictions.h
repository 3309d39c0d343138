/* The keys that a PredictState event has the frontend fill from a call's arguments. */
#pragma once

#include "core/rules/items.h"
#include "core/symptoms/state_view.h"

enum { MOST_PREDICTIONS = 8 };

/* Zeroed but for `items`, it is empty. It holds for one run. */
struct predictions {
    const struct items *items;
    struct buffer list; /* owned; of struct prediction, at most MOST_PREDICTIONS */
};

/* `declared` is the event's value, and `view` the state at that event. */
void predictions_add(struct predictions *predictions, struct jvalue declared,
                     const struct state_view *view);
/* These two return whether they reported. */
bool predictions_on_arguments(struct predictions *predictions, const struct item *call,
                              struct jvalue arguments);
bool predictions_on_snapshot(struct predictions *predictions, const struct state_view *snapshot);
/* Whether the frontend may hold a value that the agent has not sent. */
bool predictions_are_pending(const struct predictions *predictions);
void predictions_clear(struct predictions *predictions);
