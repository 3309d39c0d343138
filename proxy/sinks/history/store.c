#include "proxy/sinks/history/store.h"

#include "proxy/record/verdict.h"
#include "proxy/system/clock.h"

enum {
    MAX_KINDS_WITH_RULES = 2000, /* an agent can break rules in any number of combinations */
    FIXED_ROW_BYTES = 200,       /* numbers, and entries in indexes */
    DURATION_STEP = 8,
};

struct usage store_count(struct store *store, enum group group) {
    struct sql *sql = &store->database.sql;
    struct usage usage = {0};
    sqlite3_stmt *sums = QUERY(sql,
                               "SELECT count(*), sum(bytes) FROM kinds CROSS JOIN exchanges "
                               "USING (kind) WHERE group_name = ?",
                               TEXT(group_name(group)));
    while (sql_next(sql, sums)) {
        usage = (struct usage){sqlite3_column_int64(sums, 0), sqlite3_column_int64(sums, 1)};
    }
    return usage;
}

bool store_load(struct store *store) {
    struct sql *sql = &store->database.sql;
    int64_t version = RUN(sql, "PRAGMA data_version", NOTHING);
    if (version == store->loaded_version) {
        return !sql->fault;
    }
    for (enum group group = 0; group < GROUP_OPEN; group++) {
        store->usages.of[group] = store_count(store, group);
    }
    store->has_captures |= RUN(sql, "SELECT 1 FROM captures LIMIT 1", NOTHING);
    if (!sql->fault) {
        store->committed = store->usages;
        store->loaded_version = version;
        store->has_deleted_words = true;
    }
    return !sql->fault;
}

void store_begin(struct store *store) {
    database_bound_log(&store->database);
    RUN(&store->database.sql, "BEGIN IMMEDIATE", NOTHING);
    store_load(store);
}

bool store_commit(struct store *store) {
    struct sql *sql = &store->database.sql;
    RUN(sql, "COMMIT", NOTHING);
    if (sql->fault) {
        sql_recover(sql);
        store->usages = store->committed;
        return false;
    }
    store->committed = store->usages;
    return true;
}

/* A bound on the duration, from a small set. A filter on time looks back that far. */
static agui_time longest_for(const struct row *row) {
    agui_time longest = SECOND / DURATION_STEP / DURATION_STEP;
    while (longest < row->duration) {
        longest *= DURATION_STEP;
    }
    return row->group == GROUP_OPEN ? INT64_MAX / 2 : longest;
}

static agui_severity worst_severity(const agui_summary *summary) {
    return summary->errors     ? AGUI_SEVERITY_ERROR
           : summary->warnings ? AGUI_SEVERITY_WARNING
           : summary->info     ? AGUI_SEVERITY_INFO
                               : AGUI_SEVERITY_OFF;
}

static bool has_failed(const struct row *row) {
    return row->group != GROUP_OPEN && run_has_failed(&row->state.summary);
}

static bool is_problem(const struct row *row) {
    return has_failed(row) || has_more_than_notes(&row->state.summary);
}

/* Exchanges of one kind pass the same filters, but for time and ids. So one index, by kind and
 * time, serves any mix of filters. A kind with no rules stands for any. */
static int64_t find_kind(struct sql *sql, const struct row *row) {
    static const char FIND[] =
        "SELECT kind FROM kinds WHERE kind_rules IS ? AND route = ? AND group_name = ? AND "
        "outcome IS ? AND severity = ? AND symptom = ? AND failed = ? AND problem = ? AND "
        "longest_us = ?";
    static const char ADD[] =
        "INSERT INTO kinds (kind_rules, route, group_name, outcome, severity, symptom, failed, "
        "problem, longest_us) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING kind";
    const agui_summary *summary = &row->state.summary;
    struct sql_value values[] = {
        BYTES(buffer_slice(&row->rules)),
        TEXT(row->state.route),
        TEXT(group_name(row->group)),
        row->group == GROUP_OPEN ? NOTHING : TEXT(agui_outcome_name(summary->outcome)),
        NUMBER(worst_severity(summary)),
        NUMBER(summary->symptoms > 0),
        NUMBER(has_failed(row)),
        NUMBER(is_problem(row)),
        NUMBER(longest_for(row)),
    };
    int64_t kind = sql_finish(sql, sql_query(sql, FIND, values, COUNT_OF(values)));
    if (!kind && RUN(sql, "SELECT count(*) FROM kinds", NOTHING) >= MAX_KINDS_WITH_RULES) {
        values[0] = NOTHING;
        kind = sql_finish(sql, sql_query(sql, FIND, values, COUNT_OF(values)));
    }
    return kind ? kind : sql_finish(sql, sql_query(sql, ADD, values, COUNT_OF(values)));
}

static struct sql_value unless_empty(const struct buffer *text) {
    return text->size ? BYTES(buffer_slice(text)) : NOTHING;
}

static int64_t bytes_of(const struct store *store, const struct row *row, struct slice capture) {
    const struct record *record = row->record;
    size_t payload_bytes = store->database.is_file ? 0 : row->payloads.size;
    return (int64_t)(FIXED_ROW_BYTES + strlen(record->request_id) + strlen(record->path) +
                     strlen(row->thread_id) + strlen(row->run_id) + row->earlier_ids.size +
                     row->rules.size + row->details.size + payload_bytes + capture.size);
}

void store_put(struct store *store, const struct row *row, struct slice capture) {
    struct sql *sql = &store->database.sql;
    const struct record *record = row->record;
    const agui_summary *summary = &row->state.summary;
    int64_t kind = find_kind(sql, row);
    int64_t bytes = bytes_of(store, row, capture);
    RUN(sql,
        "REPLACE INTO exchanges VALUES "
        "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        NUMBER(row->id), NUMBER(kind), NUMBER(row->duration), TEXT(record->request_id),
        TEXT(summary->thread_id), TEXT(summary->run_id), TEXT(row->trace_id),
        unless_empty(&row->earlier_ids), TEXT(record->path), BYTES(buffer_slice(&row->rules)),
        TEXT(record->method), row->state.status ? NUMBER(row->state.status) : NOTHING,
        TEXT(summary->reason), NUMBER(row->has_skip), NUMBER(row->events), NUMBER(summary->errors),
        NUMBER(summary->warnings), NUMBER(summary->info), NUMBER(summary->symptoms),
        NUMBER(row->breaks_client), TEXT(capture_result_name(row->record_result)), NUMBER(bytes),
        id_key(row->part, record->request_id), id_key(row->part, summary->thread_id),
        id_key(row->part, summary->run_id), BYTES(buffer_slice(&row->details)));
    if (capture.data) {
        store->has_captures = true;
        RUN(sql, "REPLACE INTO captures VALUES (?, ?)", NUMBER(row->id), BYTES(capture));
    }
    if (row->payloads.size) {
        store->has_payloads = true;
        RUN(sql, "REPLACE INTO payloads VALUES (?, ?, ?)", NUMBER(row->id), NUMBER(is_problem(row)),
            BYTES(buffer_slice(&row->payloads)));
    }
    if (row->group != GROUP_OPEN) {
        store->usages.of[row->group].exchanges++;
        store->usages.of[row->group].bytes += bytes;
    }
}

void store_delete(struct store *store, int64_t id) {
    struct sql *sql = &store->database.sql;
    RUN(sql, "DELETE FROM exchanges WHERE id = ?", NUMBER(id));
    if (store->has_captures) {
        RUN(sql, "DELETE FROM captures WHERE id = ?", NUMBER(id));
        store->has_deleted_words = true;
    }
    if (store->has_payloads) {
        RUN(sql, "DELETE FROM payloads WHERE id = ?", NUMBER(id));
    }
}

void store_overwrite_deleted(struct store *store) {
    if (store->has_deleted_words && database_empty_log(&store->database)) {
        store->has_deleted_words = false;
    }
    sql_recover(&store->database.sql);
}

void store_move_waiting_keys(struct store *store, unsigned part) {
    struct sql *sql = &store->database.sql;
    RUN(sql,
        "UPDATE exchanges SET request_key = request_key - ?1 + ?2, "
        "thread_key = thread_key - ?1 + ?2, run_key = run_key - ?1 + ?2 WHERE request_key >= ?1",
        NUMBER((int64_t)KEY_WAITING_PART << KEY_HASH_BITS), NUMBER((int64_t)part << KEY_HASH_BITS));
    sql_recover(sql);
}

void store_note_still_open(struct store *store) {
    RUN(&store->database.sql, "REPLACE INTO still_open VALUES (1, ?)",
        NUMBER(clock_read(CLOCK_REALTIME)));
}

void store_give_up_open(struct store *store) {
    struct sql *sql = &store->database.sql;
    RUN(sql,
        "UPDATE exchanges SET duration_us = "
        "max(duration_us, coalesce((SELECT at_us FROM still_open), 0) - id) "
        "WHERE kind IN (SELECT kind FROM kinds WHERE group_name = 'open')",
        NOTHING);
    RUN(sql, "UPDATE kinds SET group_name = 'unfinished' WHERE group_name = 'open'", NOTHING);
}

struct usage store_usage(const struct store *store, enum group first, enum group end) {
    struct usage sum = {0};
    for (enum group group = first; group < end; group++) {
        sum.exchanges += store->usages.of[group].exchanges;
        sum.bytes += store->usages.of[group].bytes;
    }
    return sum;
}
