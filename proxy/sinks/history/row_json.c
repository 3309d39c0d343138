#include "proxy/sinks/history/row_json.h"

#include "core/json/build.h"
#include "proxy/system/clock.h"

enum form { AS_TEXT, AS_NUMBER, AS_MILLISECONDS, AS_TRUTH, AS_FLAG, AS_JSON };

/* Each member's key, form and source. One whose source is NULL is left out, as a false flag is. */
#define SUMMARY(MEMBER)                                                                            \
    MEMBER("id", AS_NUMBER, "id")                                                                  \
    MEMBER("requestId", AS_TEXT, "request_id")                                                     \
    MEMBER("method", AS_TEXT, "method")                                                            \
    MEMBER("path", AS_TEXT, "path")                                                                \
    MEMBER("route", AS_TEXT, "route")                                                              \
    MEMBER("threadId", AS_TEXT, "thread_id")                                                       \
    MEMBER("runId", AS_TEXT, "run_id")                                                             \
    MEMBER("startedUnixMs", AS_NUMBER, "id / 1000")                                                \
    MEMBER("durationMs", AS_MILLISECONDS,                                                          \
           "iif(group_name = 'open', max(?2 - id, duration_us), duration_us)")                     \
    MEMBER("open", AS_TRUTH, "group_name = 'open'")                                                \
    MEMBER("status", AS_NUMBER, "status")                                                          \
    MEMBER("outcome", AS_TEXT, "outcome")                                                          \
    MEMBER("validated", AS_TRUTH, "reason IS NULL")                                                \
    MEMBER("reason", AS_TEXT, "reason")                                                            \
    MEMBER("skipped", AS_TRUTH, "skipped")                                                         \
    MEMBER("events", AS_NUMBER, "events")                                                          \
    MEMBER("errors", AS_NUMBER, "errors")                                                          \
    MEMBER("warnings", AS_NUMBER, "warnings")                                                      \
    MEMBER("info", AS_NUMBER, "info")                                                              \
    MEMBER("symptoms", AS_NUMBER, "nullif(symptoms, 0)")                                           \
    MEMBER("failed", AS_FLAG, "failed")                                                            \
    MEMBER("problem", AS_FLAG, "problem")                                                          \
    MEMBER("breaksClient", AS_FLAG, "breaks_client")                                               \
    MEMBER("recorded", AS_FLAG, "record_result IN ('whole', 'cut')")                               \
    MEMBER("unfinished", AS_FLAG, "group_name = 'unfinished'")                                     \
    MEMBER("rules", AS_JSON, "rules")

#define WHOLE(MEMBER)                                                                              \
    SUMMARY(MEMBER)                                                                                \
    MEMBER("traceId", AS_TEXT, "trace_id")                                                         \
    MEMBER("earlierIds", AS_JSON, "coalesce(earlier_ids, '[]')")                                   \
    MEMBER("recordResult", AS_TEXT, "record_result")                                               \
    MEMBER("capture", AS_TEXT, "json_extract(details, '$.capture')")                               \
    MEMBER("captureResult", AS_TEXT, "json_extract(details, '$.captureResult')")                   \
    MEMBER("responseMs", AS_MILLISECONDS, "json_extract(details, '$.responseUs')")                 \
    MEMBER("features", AS_JSON, "json_extract(details, '$.features')")                             \
    MEMBER("bands", AS_JSON, "json_extract(details, '$.bands')")                                   \
    MEMBER("findings", AS_JSON, "json_extract(details, '$.findings')")                             \
    MEMBER("skips", AS_JSON, "coalesce(json_extract(details, '$.skips'), '[]')")                   \
    MEMBER("failures", AS_JSON, "coalesce(json_extract(details, '$.failures'), '[]')")             \
    MEMBER("payloads", AS_JSON, "coalesce((SELECT payloads FROM payloads WHERE id = ?1), '[]')")

struct member {
    const char *key;
    enum form form;
};

#define DESCRIBE(key, form, source) {key, form},
#define SELECT(key, form, source) source ", "
#define QUERY_OF(members)                                                                          \
    "SELECT " members(SELECT) "NULL FROM exchanges JOIN kinds USING (kind) WHERE id = ?1"

static const struct member MEMBERS[] = {WHOLE(DESCRIBE)};

static json_t *milliseconds(int64_t microseconds) {
    return json_real((double)microseconds / MILLISECOND);
}

static json_t *column_json(sqlite3_stmt *row, int column) {
    enum form form = MEMBERS[column].form;
    if (form == AS_TEXT || form == AS_JSON) {
        struct slice text = sql_text(row, column);
        return form == AS_TEXT ? bytes_to_json(text) : json_loadb(text.data, text.size, 0, NULL);
    }
    int64_t number = sqlite3_column_int64(row, column);
    return form == AS_NUMBER         ? json_integer(number)
           : form == AS_MILLISECONDS ? milliseconds(number)
                                     : json_boolean(number);
}

static json_t *read_members(struct sql *sql, const char *query, int64_t id) {
    json_t *object = NULL;
    sqlite3_stmt *row = QUERY(sql, query, NUMBER(id), NUMBER(clock_read(CLOCK_REALTIME)));
    while (sql_next(sql, row)) {
        object = json_object();
        for (int column = 0; column + 1 < sqlite3_column_count(row); column++) {
            if (sqlite3_column_type(row, column) != SQLITE_NULL &&
                (MEMBERS[column].form != AS_FLAG || sqlite3_column_int(row, column))) {
                object = object_with(object, MEMBERS[column].key, column_json(row, column));
            }
        }
        if (!object) {
            sql_out_of_memory(sql);
        }
    }
    return object;
}

json_t *row_summary_json(struct sql *sql, int64_t id) {
    return read_members(sql, QUERY_OF(SUMMARY), id);
}

static int64_t number_at(const json_t *array, size_t place) {
    return json_integer_value(json_array_get(array, place));
}

static json_t *bands_json(const json_t *stored) {
    enum { TYPE, COUNT, FIRST, LAST };
    json_t *bands = json_array();
    int64_t index = 0;
    for (size_t i = 0; i < json_array_size(stored); i++) {
        const json_t *band = json_array_get(stored, i);
        const char *type = json_string_value(json_array_get(band, TYPE));
        bands = array_with(bands, json_pack("{ss* sI sI so so}", "type",
                                            type && *type ? type : NULL, "index", (json_int_t)index,
                                            "count", (json_int_t)number_at(band, COUNT), "firstMs",
                                            milliseconds(number_at(band, FIRST)), "lastMs",
                                            milliseconds(number_at(band, LAST))));
        index += number_at(band, COUNT);
    }
    return bands;
}

/* Each of these three takes a stored list, which has the newest first, and gives the oldest first.
 */

static json_t *reversed(const json_t *stored) {
    json_t *items = json_array();
    for (size_t i = json_array_size(stored); i-- > 0;) {
        items = array_with(items, json_incref(json_array_get(stored, i)));
    }
    return items;
}

/* The report's object for each, less what the page has no use for, and with its time. */
static json_t *findings_json(const json_t *stored) {
    enum { EVENTS_BEFORE, FOUND, FINDING };
    json_t *findings = json_array();
    for (size_t i = json_array_size(stored); i-- > 0;) {
        const json_t *item = json_array_get(stored, i);
        json_t *finding = json_incref(json_array_get(item, FINDING));
        json_object_del(finding, "category");
        json_object_del(finding, "profile");
        finding =
            object_with(finding, "eventsBefore", json_integer(number_at(item, EVENTS_BEFORE)));
        finding = object_with(finding, "foundMs", milliseconds(number_at(item, FOUND)));
        findings = array_with(findings, finding);
    }
    return findings;
}

static int64_t event_of(const json_t *payload) {
    return json_integer_value(json_object_get(payload, "eventIndex"));
}

/* By event, and the newest for each. */
static json_t *payloads_json(const json_t *stored) {
    json_t *payloads = json_array();
    for (size_t i = json_array_size(stored); payloads && i-- > 0;) {
        json_t *payload = json_array_get(stored, i);
        size_t place = json_array_size(payloads);
        while (place && event_of(json_array_get(payloads, place - 1)) >= event_of(payload)) {
            place--;
        }
        const json_t *there = json_array_get(payloads, place);
        if (there && event_of(there) == event_of(payload)) {
            json_array_remove(payloads, place);
        }
        json_array_insert(payloads, place, payload);
    }
    return payloads;
}

json_t *row_whole_json(struct sql *sql, int64_t id) {
    static const struct {
        const char *key;
        json_t *(*unpack)(const json_t *stored);
    } lists[] = {{"bands", bands_json},
                 {"findings", findings_json},
                 {"payloads", payloads_json},
                 {"skips", reversed},
                 {"earlierIds", reversed}};
    json_t *object = read_members(sql, QUERY_OF(WHOLE), id);
    for (size_t i = 0; object && i < COUNT_OF(lists); i++) {
        const char *key = lists[i].key;
        object = object_with(object, key, lists[i].unpack(json_object_get(object, key)));
        if (!object) {
            sql_out_of_memory(sql);
        }
    }
    return object;
}
