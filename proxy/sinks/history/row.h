/* A record as it stood at one moment, in the form that the history stores. */
#pragma once

#include "core/base/id_size.h"
#include "proxy/record/record.h"
#include "proxy/sinks/history/format.h"

/* Zeroed at first, it can be filled again and again. It must not move while it is filled. */
struct row {
    /* The caller sets these. */
    int64_t id;
    unsigned part; /* of the indexes of ids */
    enum capture_result record_result;

    const struct record *record; /* borrowed; only what never changes may be read */
    struct record_state state;   /* the summary's ids are the two below, or NULL */
    char thread_id[SUMMARY_ID_BYTES];
    char run_id[SUMMARY_ID_BYTES];
    const char *trace_id;
    enum group group;
    agui_time duration;
    uint64_t events;
    bool has_skip;
    bool breaks_client;

    /* JSON. The last two are empty if there are none. */
    struct buffer rules;
    struct buffer details;
    struct buffer earlier_ids;
    struct buffer payloads;
};

/* For any thread that holds the record. It is open until every sink is done with it. False when out
 * of memory. */
bool row_fill(struct row *row, const struct record *record, bool is_open);
void row_fini(struct row *row);
