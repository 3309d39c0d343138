/* Adds runs, events, findings and skips to an open record, within the limits of docs/history.md.
 * For the thread that has the record, from its validator's callbacks. Arguments are copied. */
#pragma once

#include "proxy/record/record.h"

void record_add_finding(struct record *record, const agui_finding *finding);
void record_add_skip(struct record *record, const char *detail);
/* The summary has the ids of a new run. */
void record_begin_run(struct record *record);

/* The slow part of record_add_event(). */
void record_add_unusual_event(struct record *record, size_t type, agui_time at);

/* An event like the one before it costs a few comparisons and stores. */
static inline void record_add_event(struct record *record, size_t type, agui_time at) {
    if (!timeline_band_goes_on(&record->timeline, type, at)) {
        record_add_unusual_event(record, type, at);
    }
    timeline_count(&record->timeline, at);
    record->quiet_since = at;
}
