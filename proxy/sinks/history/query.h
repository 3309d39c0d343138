/* Reads the history, for the live page. Each answer takes in all that came before the call. These
 * wait for the disk, so they are for a thread that nothing else waits for. */
#pragma once

#include "core/base/buffer.h"
#include "proxy/sinks/history/history.h"
#include "proxy/sinks/history/search.h"

#include <jansson.h>

enum { HISTORY_FAULT_BYTES = 256 };

/* The caller releases `json`. Without it, `fault` has a sentence if the history could not be read,
 * and is empty if there is no such exchange. */
struct history_answer {
    json_t *json;
    char fault[HISTORY_FAULT_BYTES];
};

/* As /live/exchanges, /live/exchange and /live/totals give them. */
struct history_answer history_list(struct history *history, const struct history_filter *filter);
struct history_answer history_exchange(struct history *history, int64_t id);
struct history_answer history_totals(struct history *history);

/* Gives the exchange's summary. If that says `recorded`, its capture has been appended to `out`. */
struct history_answer history_capture(struct history *history, int64_t id, struct buffer *out);
