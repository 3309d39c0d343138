#include "proxy/sinks/history/history.h"

#include "config/table.h"
#include "proxy/record/capture_text.h"
#include "proxy/sinks/history/batch.h"
#include "proxy/sinks/history/losses.h"
#include "proxy/sinks/history/thread.h"

#include <assert.h>
#include <stdio.h>

enum {
    MIB = 1024 * 1024,
    MAX_WAITING_BYTES = 16 * MIB,   /* and half of --live-bytes, so that all may end at once */
    FULL_BATCH_BYTES = 2 * MIB,     /* is written without waiting */
    RECORD_MEMORY_BYTES = 32 * MIB, /* as the help of --history-max-bytes says */
};

/* ---- Starting and stopping ------------------------------------------------------------------ */

static bool is_wanted(const struct settings *settings) {
    return settings->live_exchanges > 0;
}

bool history_prepare(const struct settings *settings, char error[SETTINGS_ERROR_BYTES]) {
    if (!is_wanted(settings) && (settings->history_file || settings_record_is_on(settings))) {
        stpcpy(error,
               "--history and --record need the history that --live-exchanges 0 switches off");
        return false;
    }
    /* Its statistics would put a lock around each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    char fault[DATABASE_FAULT_BYTES];
    if (settings->history_file && !database_check(settings->history_file, fault)) {
        snprintf(error, SETTINGS_ERROR_BYTES, "--history: cannot use %.200s: %s",
                 settings->history_file, fault);
        return false;
    }
    return true;
}

static struct store_limits limits_for(const struct settings *settings, bool is_file) {
    bool records = settings_record_is_on(settings);
    bool counts = settings_given(&settings->core, "live-exchanges") || !(is_file || records);
    bool has_size = settings_given(&settings->core, "history-max-bytes") && !settings->history_file;
    size_t for_captures = has_size ? settings->history_max_bytes : RECORD_MEMORY_BYTES;
    size_t in_memory = settings->live_bytes / 2 + (records ? for_captures : 0);
    return (struct store_limits){
        .ended = {counts ? (int64_t)settings->live_exchanges : INT64_MAX,
                  (int64_t)(is_file ? settings->history_max_bytes : in_memory)},
        .payload_bytes = (int64_t)settings->live_bytes / 2,
        .age = settings->history_max_age,
    };
}

static bool open_store(struct store *store, const char *path, char fault[DATABASE_FAULT_BYTES]) {
    if (!database_open(&store->database, path, fault)) {
        return false;
    }
    if (store_load(store)) {
        return true;
    }
    stpcpy(fault, store->database.sql.fault_text);
    database_close(&store->database);
    return false;
}

/* A disk that is full or read-only must not keep the proxy from starting. */
static bool open_file_or_memory(struct history *history) {
    const char *path = history->settings->history_file;
    char fault[DATABASE_FAULT_BYTES];
    if (path && open_store(&history->store, path, fault)) {
        history->has_stale_rows = true;
        return true;
    }
    if (path) {
        snprintf(history->open_fault, sizeof history->open_fault,
                 "its file cannot be written (%.*s), so it is in memory until the next start",
                 SQL_FAULT_BYTES, fault);
    }
    return open_store(&history->store, NULL, fault);
}

static bool start(void *sink, const struct sink_setup *setup) {
    assert(agui_event_type_count() <= BAND_NO_TYPE && agui_feature_count() <= MAX_FEATURES);
    struct history *history = sink;
    const struct settings *settings = setup->settings;
    *history = (struct history){.settings = settings,
                                .sinks = setup->sinks,
                                .records = setup->records,
                                .store_lock = PTHREAD_MUTEX_INITIALIZER};
    TAILQ_INIT(&history->open);
    TAILQ_INIT(&history->ended);
    history->records->max_detail_bytes = settings->live_bytes / 2;
    history->records->keeps_payloads = settings->live_payloads;
    if (settings_record_is_on(settings)) {
        records_keep_transcripts(history->records, settings);
    }
    if (!totals_init(&history->totals, setup->labels) || !open_file_or_memory(history)) {
        return false;
    }
    history->store.limits = limits_for(settings, history->store.database.is_file);
    return history_thread_start(history);
}

void history_announce(struct history *history) {
    if (history && *history->open_fault) {
        history_note_loss(history, TALLY_HISTORY_WRITE_FAILED, 0, history->open_fault);
    }
}

static void flush(void *sink) {
    history_thread_stop(sink);
}

static void stop(void *sink) {
    struct history *history = sink;
    history_thread_stop(history);
    database_close(&history->store.database);
    totals_fini(&history->totals);
}

/* ---- Exchanges ------------------------------------------------------------------------------ */

/* No two get the same. After the clock has been set back, ids follow it. */
static int64_t next_id(struct history *history, int64_t began) {
    bool is_taken = began <= history->last_id && history->last_id - began < SECOND;
    return history->last_id = is_taken ? history->last_id + 1 : began;
}

static void on_open(const struct sink_call *call) {
    struct history *history = call->sink;
    struct entry *entry = call->memo;
    entry->record = call->record;
    record_hold(call->record);
    pthread_mutex_lock(&history->records->lock);
    entry->id = next_id(history, clock_read(CLOCK_REALTIME));
    TAILQ_INSERT_HEAD(&history->open, entry, link);
    history->open_count++;
    if (history->store.database.is_file) {
        history_thread_wake_by(history, call->record->started_at + BATCH_INTERVAL);
    }
    pthread_mutex_unlock(&history->records->lock);
}

static void count_findings(const struct sink_call *call, const agui_rule *rule,
                           agui_severity severity, uint64_t count) {
    struct history *history = call->sink;
    totals_count_findings(&history->totals, call->record, rule, severity, count);
}

static void on_finding(const struct sink_call *call, const agui_finding *finding) {
    count_findings(call, finding->rule, finding->severity, 1);
}

static void on_close(const struct sink_call *call) {
    struct history *history = call->sink;
    struct entry *entry = call->memo;
    totals_count_exchange(&history->totals, call->record);
    if (record_is_asked_for(call->record, history->settings)) {
        entry->record_result = record_prepare_capture(call->record);
    }
}

static void on_done(const struct sink_call *call) {
    struct history *history = call->sink;
    struct entry *entry = call->memo;
    struct record *record = call->record;
    size_t bytes = record_bytes(record);
    size_t transcript_bytes = 0;
    if (entry->record_result == CAPTURE_WHOLE) {
        transcript_bytes = record->transcriber->charged_bytes;
        entry->transcriber = record->transcriber;
        record->transcriber = NULL;
    }
    pthread_mutex_lock(&history->records->lock);
    TAILQ_REMOVE(&history->open, entry, link);
    history->open_count--;
    bool has_room = history->waiting.bytes < MAX_WAITING_BYTES + history->records->max_detail_bytes;
    history->has_stale_rows |= !has_room;
    if (has_room) {
        TAILQ_INSERT_TAIL(&history->ended, entry, link);
        history->waiting.count++;
        history->waiting.bytes += bytes;
        /* Transcripts have a budget of their own, which open exchanges need. */
        history->waiting.transcript_bytes += transcript_bytes;
        bool is_full =
            history->waiting.bytes > FULL_BATCH_BYTES ||
            history->waiting.transcript_bytes > history->records->transcripts.max_bytes_in_all / 16;
        history_thread_wake_by(history, is_full ? 0 : record->state.ended_at + BATCH_INTERVAL);
    }
    pthread_mutex_unlock(&history->records->lock);
    if (!has_room) {
        entry_release(entry);
        history_note_loss(history, TALLY_HISTORY_BACKLOG, 1, "its disk is too slow");
    }
}

const struct sink history_sink = {
    .state_bytes = sizeof(struct history),
    .memo_bytes = sizeof(struct entry),
    .is_wanted = is_wanted,
    .start = start,
    .flush = flush,
    .stop = stop,
    .open = on_open,
    .finding = on_finding,
    .unreported = count_findings,
    .close = on_close,
    .done = on_done,
};
