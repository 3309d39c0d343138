/* The history behind the live page: a record for each open exchange, and for recent ones.
 * Nothing here can fail an exchange. At a limit, or out of memory, a record just holds less. */
#pragma once

#include "config/settings.h"
#include "proxy/sinks/history/timeline.h"
#include "proxy/sinks/log/log.h"

struct live;
struct live_record;

/* NULL when out of memory. */
struct live *live_new(const struct settings *settings);
/* Accepts NULL. Every record has been closed. */
void live_free(struct live *live);
/* For any thread: names the capture of a closed record, if that is still kept. `live` may be
 * NULL. */
void live_note_capture(struct live *live, uint64_t id, const char *file);

/* The rest is for the thread that runs the exchange, and all of it accepts a NULL record. */

/* Borrows `subject` until live_close(), and its route's name for as long as `live` lives. NULL if
 * `live` is, or when out of memory. */
struct live_record *live_open(struct live *live, const struct log_subject *subject, agui_time now);
/* Borrows the validator until live_close(). */
void live_follow(struct live_record *record, const agui_validator *validator);
void live_note_request_end(struct live_record *record);
void live_note_response(struct live_record *record, int status, agui_time now);
void live_note_finding(struct live_record *record, const agui_finding *finding);
/* For findings that are not noted singly. */
void live_count_findings(struct live_record *record, const agui_rule *rule, agui_severity severity,
                         uint64_t count);
void live_note_skip(struct live_record *record, const char *detail);
/* Gives the record to the history, and returns its id there; 0 for no record. */
uint64_t live_close(struct live_record *record, const struct log_exchange *ending);

/* For live_note_event() alone. */
void live_note_turn(struct live_record *record, size_t type, agui_time at);

/* An event like the one before it costs two comparisons and three stores. */
static inline void live_note_event(struct live_record *record, size_t type, agui_time at) {
    struct timeline *timeline = (struct timeline *)record; /* its first member */
    if (!record) {
        return;
    }
    if (!timeline_just_goes_on(timeline, type, at)) {
        live_note_turn(record, type, at);
    }
    timeline_count(timeline, at);
}
