/* The exchanges that one transaction writes. It belongs to the history's thread. */
#pragma once

#include "proxy/sinks/history/state.h"

/* It holds the records of its entries, and must not move. */
struct batch {
    agui_time now;
    struct entries ended;
    uint64_t ended_count;
    struct entry **open;
    size_t open_count;
    bool has_any_open;       /* in the batch or not */
    bool replaces_open_rows; /* it has every open exchange */
};

/* Takes the ended exchanges from the history, and chooses among the open ones. `number` counts the
 * batches. It needs the lock of the records. */
void batch_take(struct batch *batch, struct history *history, uint32_t number);
void batch_release(struct batch *batch);

/* Lets go of an entry that is in no list. */
void entry_release(struct entry *entry);
