/* Tells the metrics, the log and the page of what the history loses. For any thread; each takes the
 * lock of the records. */
#pragma once

#include "proxy/sinks/history/state.h"

/* Counts that many exchanges, which may be none, and gives the cause once. */
void history_note_loss(struct history *history, enum tally tally, uint64_t count,
                       const char *cause);
/* A batch was written whole and in time. */
void history_note_success(struct history *history);
