/* The thread that writes the history in batches. */
#pragma once

#include "proxy/sinks/history/state.h"

/* `history` has its store. */
bool history_thread_start(struct history *history);
/* Writes all that is waiting. Does nothing unless it is running. */
void history_thread_stop(struct history *history);

/* These need the lock of the records. */

/* Has a batch begin by then. */
void history_thread_wake_by(struct history *history, agui_time time);
/* Waits until the store has every exchange, open ones too, and all the events so far of the newest
 * and of the one with this id. False if the disk is too slow for that. */
bool history_thread_catch_up(struct history *history, int64_t id);
