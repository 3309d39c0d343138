#include "proxy/sinks/history/totals.h"

#include "core/json/build.h"
#include "proxy/system/clock.h"

#include <stdlib.h>

enum {
    SEVERITIES = AGUI_SEVERITY_ERROR + 1,
    CELL_EXCHANGES = 0,
    CELL_VALIDATED,
    CELL_FEATURES,
    CELL_UNINFERABLE = CELL_FEATURES + MAX_FEATURES,
    CELL_FINDINGS = CELL_UNINFERABLE + MAX_FEATURES, /* by rule, then severity */
};

bool totals_init(struct totals *totals, const struct labels *labels) {
    totals->labels = labels;
    totals->cells = CELL_FINDINGS + agui_rule_count() * SEVERITIES;
    totals->counted = calloc(MAX_LABELS * totals->cells, sizeof *totals->counted);
    totals->unsaved = calloc(MAX_LABELS * totals->cells, sizeof *totals->unsaved);
    return totals->counted && totals->unsaved;
}

void totals_fini(struct totals *totals) {
    free((void *)totals->counted);
    free(totals->unsaved);
}

static _Atomic uint64_t *cells_of(const struct totals *totals, const struct record *record) {
    return totals->counted + record->state.route_label * totals->cells;
}

void totals_count_findings(struct totals *totals, const struct record *record,
                           const agui_rule *rule, agui_severity severity, uint64_t count) {
    cells_of(totals, record)[CELL_FINDINGS + rule->index * SEVERITIES + severity] += count;
    totals->has_counted[record->state.route_label] = true;
}

static void count_bits(_Atomic uint64_t *cells, unsigned bits) {
    for (; bits; bits &= bits - 1) {
        cells[__builtin_ctz(bits)]++;
    }
}

void totals_count_exchange(struct totals *totals, const struct record *record) {
    _Atomic uint64_t *cells = cells_of(totals, record);
    cells[CELL_EXCHANGES]++;
    cells[CELL_VALIDATED] += record->state.summary.validated;
    count_bits(cells + CELL_FEATURES, record->state.features);
    count_bits(cells + CELL_UNINFERABLE, record->state.uninferable_features);
    totals->has_counted[record->state.route_label] = true;
}

/* By names, since the numbers of rules and features differ between releases. */
struct cell_name {
    const char *topic;
    const char *name;
};

static struct cell_name name_of(size_t cell) {
    static const char *const severities[SEVERITIES] = {"off", "info", "warnings", "errors"};
    if (cell >= CELL_FINDINGS) {
        cell -= CELL_FINDINGS;
        return (struct cell_name){agui_rule_at(cell / SEVERITIES)->id,
                                  severities[cell % SEVERITIES]};
    }
    if (cell >= CELL_FEATURES) {
        return (struct cell_name){cell < CELL_UNINFERABLE ? "feature" : "uninferable",
                                  agui_feature_name((cell - CELL_FEATURES) % MAX_FEATURES)};
    }
    return (struct cell_name){"count", cell == CELL_EXCHANGES ? "exchanges" : "validated"};
}

static void write_route(struct totals *totals, struct sql *sql, size_t label) {
    _Atomic uint64_t *counted = totals->counted + label * totals->cells;
    uint64_t *unsaved = totals->unsaved + label * totals->cells;
    int64_t now = clock_read(CLOCK_REALTIME);
    for (size_t cell = 0; cell < totals->cells; cell++) {
        if (counted[cell]) {
            unsaved[cell] += atomic_exchange(&counted[cell], 0);
        }
        if (unsaved[cell]) {
            struct cell_name name = name_of(cell);
            RUN(sql,
                "INSERT INTO totals VALUES (?1, ?2, ?3, ?4, ?5, ?5) "
                "ON CONFLICT DO UPDATE SET count = count + ?4, last_us = ?5",
                TEXT(totals->labels->names[label]), TEXT(name.topic), TEXT(name.name),
                NUMBER(unsaved[cell]), NUMBER(now));
        }
    }
}

void totals_write(struct totals *totals, struct sql *sql) {
    for (size_t label = 0, count = totals->labels->count; label < count; label++) {
        totals->has_unsaved[label] |= atomic_exchange(&totals->has_counted[label], false);
        if (totals->has_unsaved[label]) {
            write_route(totals, sql, label);
        }
    }
}

void totals_saved(struct totals *totals) {
    for (size_t label = 0; label < MAX_LABELS; label++) {
        if (totals->has_unsaved[label]) {
            totals->has_unsaved[label] = false;
            memset(totals->unsaved + label * totals->cells, 0,
                   totals->cells * sizeof *totals->unsaved);
        }
    }
}

static json_t *empty_route(struct slice name) {
    json_t *features = json_object();
    for (size_t i = 0; i < agui_feature_count(); i++) {
        features = object_with(features, agui_feature_name(i), json_integer(0));
    }
    return json_pack("{so si si s{} so}", "route", bytes_to_json(name), "exchanges", 0, "validated",
                     0, "rules", "features", features);
}

/* The object of a route that has the counts of this topic. It is borrowed. */
static json_t *counts_of(json_t *route, struct slice topic) {
    if (slice_is(topic, "count")) {
        return route;
    }
    if (slice_is(topic, "feature") || slice_is(topic, "uninferable")) {
        return json_object_get(route, "features");
    }
    json_t *rules = json_object_get(route, "rules");
    if (!json_object_get(rules, topic.data)) {
        json_object_set_new(rules, topic.data,
                            json_pack("{si si si}", "errors", 0, "warnings", 0, "info", 0));
    }
    return json_object_get(rules, topic.data);
}

json_t *totals_read(struct sql *sql) {
    enum { ROUTE, TOPIC, NAME, COUNT, FIRST, IS_NEW_ROUTE };
    sqlite3_stmt *rows = QUERY(sql,
                               "SELECT route, topic, name, count, first_us, "
                               "route IS NOT lag(route) OVER (ORDER BY route, topic) "
                               "FROM totals ORDER BY route, topic",
                               NOTHING);
    int64_t since = clock_read(CLOCK_REALTIME);
    json_t *routes = json_array();
    while (sql_next(sql, rows)) {
        if (sqlite3_column_int(rows, IS_NEW_ROUTE)) {
            routes = array_with(routes, empty_route(sql_text(rows, ROUTE)));
        }
        struct slice topic = sql_text(rows, TOPIC);
        json_t *counts = counts_of(json_array_get(routes, json_array_size(routes) - 1), topic);
        json_t *count = slice_is(topic, "uninferable")
                            ? json_null()
                            : json_integer(sqlite3_column_int64(rows, COUNT));
        if (json_object_set_new(counts, sql_text(rows, NAME).data, count) != 0) {
            sql_out_of_memory(sql);
        }
        int64_t first = sqlite3_column_int64(rows, FIRST);
        since = first < since ? first : since;
    }
    return json_pack("{so sI}", "routes", routes, "sinceUnixMs", (json_int_t)(since / MILLISECOND));
}
