#include "proxy/sinks/history/format.h"

#include "core/base/hash.h"

#include <stdio.h>

static const char *const SCHEMA[] = {
    ("CREATE TABLE kinds (kind INTEGER PRIMARY KEY, route TEXT, group_name TEXT, outcome TEXT, "
     "severity INTEGER, symptom INTEGER, failed INTEGER, problem INTEGER, longest_us INTEGER, "
     "kind_rules TEXT)"),
    "CREATE INDEX kinds_by_content ON kinds (route, group_name, outcome, longest_us, kind_rules)",

    ("CREATE TABLE exchanges (id INTEGER PRIMARY KEY, kind INTEGER, duration_us INTEGER, "
     "request_id TEXT, thread_id TEXT, run_id TEXT, trace_id TEXT, earlier_ids TEXT, path TEXT, "
     "rules TEXT, method TEXT, status INTEGER, reason TEXT, skipped INTEGER, events INTEGER, "
     "errors INTEGER, warnings INTEGER, info INTEGER, symptoms INTEGER, breaks_client INTEGER, "
     "record_result TEXT, bytes INTEGER, request_key INTEGER, thread_key INTEGER, run_key INTEGER, "
     "details TEXT)"),
    "CREATE INDEX exchanges_by_kind ON exchanges (kind, id, bytes)",
    "CREATE INDEX exchanges_by_request ON exchanges (request_key, kind)",
    "CREATE INDEX exchanges_by_thread ON exchanges (thread_key, kind) WHERE thread_key NOT NULL",
    "CREATE INDEX exchanges_by_run ON exchanges (run_key, kind) WHERE run_key NOT NULL",

    "CREATE TABLE captures (id INTEGER PRIMARY KEY, capture TEXT)",
    "CREATE TABLE still_open (id INTEGER PRIMARY KEY, at_us INTEGER)",

    ("CREATE TABLE totals (route TEXT, topic TEXT, name TEXT, count INTEGER, first_us INTEGER, "
     "last_us INTEGER, PRIMARY KEY (route, topic, name)) WITHOUT ROWID"),
};

void format_create(struct sql *sql) {
    char opening[160];
    snprintf(opening, sizeof opening,
             "PRAGMA auto_vacuum = INCREMENTAL; BEGIN; "
             "PRAGMA application_id = %d; PRAGMA user_version = %d",
             HISTORY_APPLICATION_ID, HISTORY_VERSION);
    sql_script(sql, opening);
    for (size_t i = 0; i < COUNT_OF(SCHEMA); i++) {
        sql_script(sql, SCHEMA[i]);
    }
    sql_script(sql, "COMMIT");
}

bool format_is_complete(struct sql *sql) {
    size_t found = 0;
    for (size_t i = 0; i < COUNT_OF(SCHEMA); i++) {
        found += RUN(sql, "SELECT 1 FROM sqlite_schema WHERE sql = ?", TEXT(SCHEMA[i]));
    }
    return found == COUNT_OF(SCHEMA);
}

const char *group_name(enum group group) {
    static const char *const names[] = {"unvalidated", "clean",   "info",  "unfinished", "failed",
                                        "symptom",     "warning", "error", "open"};
    return names[group];
}

/* The hash needs no secret: ids that are made to collide cost only what equal ids do. */
struct sql_value id_key(unsigned part, const char *id) {
    if (!id) {
        return NOTHING;
    }
    fingerprint hash = hash_bytes(&(struct hash_key){{0}}, 0, slice_of(id));
    return NUMBER((uint64_t)part << KEY_HASH_BITS | hash >> (64 - KEY_HASH_BITS));
}
