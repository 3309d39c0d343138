#include "proxy/sinks/history/query.h"

#include "core/json/build.h"
#include "proxy/sinks/history/row_json.h"
#include "proxy/sinks/history/thread.h"

#include <stdio.h>
#include <unistd.h>

enum {
    LOCK_PATIENCE_SECONDS = 3,
    SEARCH_WINDOW = 20000,
    LARGEST_SEARCH_WINDOW = 100000,
};

static const struct history_answer TOO_SLOW = {
    .fault = "The history's disk is too slow to answer now. Streams are not affected."};

/* Returns the connection, for finish(); NULL if the disk is too slow. */
static struct sql *begin(struct history *history, int64_t id) {
    pthread_mutex_lock(&history->records->lock);
    bool is_current = history_thread_catch_up(history, id);
    pthread_mutex_unlock(&history->records->lock);
    struct timespec end = {.tv_sec = time(NULL) + LOCK_PATIENCE_SECONDS};
    if (!is_current || pthread_mutex_timedlock(&history->store_lock, &end) != 0) {
        return NULL;
    }
    struct sql *sql = &history->store.database.sql;
    /* Otherwise each statement would lock the file anew. */
    RUN(sql, "BEGIN", NOTHING);
    return sql;
}

/* Steals the value. */
static struct history_answer finish(struct history *history, json_t *json) {
    struct sql *sql = &history->store.database.sql;
    struct history_answer answer = {json, ""};
    RUN(sql, "COMMIT", NOTHING);
    if (sql->fault) {
        json_decref(json);
        answer.json = NULL;
        snprintf(answer.fault, sizeof answer.fault, "The history cannot be read: %s.",
                 sql->fault_text);
        sql_recover(sql);
    }
    pthread_mutex_unlock(&history->store_lock);
    return answer;
}

/* For a value that is NULL only when out of memory. */
static struct history_answer finish_with(struct history *history, json_t *json) {
    if (!json) {
        sql_out_of_memory(&history->store.database.sql);
    }
    return finish(history, json);
}

/* A history that --live-exchanges bounds is searched whole, up to a size. */
static int64_t search_window(const struct history *history) {
    int64_t count = history->store.limits.ended.exchanges;
    return count <= LARGEST_SEARCH_WINDOW ? count + SEARCH_WINDOW : SEARCH_WINDOW;
}

static json_t *with_state(json_t *listing, struct history *history) {
    const struct settings *settings = history->settings;
    struct usage ended = store_usage(&history->store, 0, GROUP_OPEN);
    char fault[NOTICE_BYTES];
    pthread_mutex_lock(&history->records->lock);
    json_int_t open = (json_int_t)history->open_count;
    json_int_t bytes = ended.bytes + (json_int_t)history->records->detail_bytes;
    json_int_t lost = (json_int_t)history->lost;
    stpcpy(fault, history->fault);
    pthread_mutex_unlock(&history->records->lock);
    json_t *state =
        json_pack("{sI sI sI sb ss sb sI}", "open", open, "kept", (json_int_t)ended.exchanges,
                  "bytes", bytes, "payloads", settings->live_payloads, "record", settings->record,
                  "persistent", history->store.database.is_file, "lost", lost);
    if (json_object_update_new(listing, state) != 0) {
        json_decref(listing);
        return NULL;
    }
    return *fault ? object_with(listing, "fault", text_to_json(fault)) : listing;
}

struct history_answer history_list(struct history *history, const struct history_filter *filter) {
    struct sql *sql = begin(history, 0);
    if (!sql) {
        return TOO_SLOW;
    }
    struct found found;
    search_history(sql, filter, search_window(history), &found);
    json_t *exchanges = json_array();
    for (size_t i = 0; i < found.count; i++) {
        exchanges = array_with(exchanges, row_summary_json(sql, found.ids[i]));
    }
    json_t *listing = json_pack("{so sb}", "exchanges", exchanges, "more", found.next != 0);
    listing = found.next ? object_with(listing, "next", json_integer(found.next)) : listing;
    int64_t oldest = RUN(sql, "SELECT min(id) FROM exchanges", NOTHING) / MILLISECOND;
    listing = oldest ? object_with(listing, "oldestUnixMs", json_integer(oldest)) : listing;
    return finish_with(history, with_state(listing, history));
}

struct history_answer history_exchange(struct history *history, int64_t id) {
    struct sql *sql = begin(history, id);
    struct history_answer answer = sql ? finish(history, row_whole_json(sql, id)) : TOO_SLOW;
    const char *file = json_string_value(json_object_get(answer.json, "capture"));
    if (file && access(file, F_OK) != 0) {
        json_object_del(answer.json, "capture");
    }
    return answer;
}

struct history_answer history_totals(struct history *history) {
    struct sql *sql = begin(history, 0);
    return sql ? finish_with(history, totals_read(sql)) : TOO_SLOW;
}

struct history_answer history_capture(struct history *history, int64_t id, struct buffer *out) {
    struct sql *sql = begin(history, id);
    if (!sql) {
        return TOO_SLOW;
    }
    sqlite3_stmt *row = QUERY(sql, "SELECT capture FROM captures WHERE id = ?", NUMBER(id));
    while (sql_next(sql, row)) {
        if (!buffer_append(out, sql_text(row, 0))) {
            sql_out_of_memory(sql);
        }
    }
    return finish(history, row_summary_json(sql, id));
}
