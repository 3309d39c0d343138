#include "proxy/sinks/history/saver.h"

#include "proxy/record/capture_text.h"
#include "proxy/record/verdict.h"
#include "proxy/sinks/history/losses.h"
#include "proxy/sinks/history/trim.h"

#include <sched.h>
#include <stdio.h>

enum {
    EXTRA_DROPS = 20000, /* that a batch may delete, beyond as many as it adds */
    ROWS_OF_PART = 4096, /* in a row, before the next part of the indexes has its turn */
    SMALL_BATCH = 64,    /* rows; more than that share enough pages to need no waiting */
    MOST_WAITING = 500,  /* rows, whose keys take about two pages of an index */
    CAPTURE_SHARE = 4,   /* one capture may take a quarter of the history */

    STEPS_BETWEEN_YIELDS = 500,        /* of SQLite's machine: a few rows */
    YIELDING_TIME = 200 * MILLISECOND, /* of a batch, which must not be late on a busy machine */
};

enum captures { CAPTURES_ALL, CAPTURES_OF_PROBLEMS, CAPTURES_NONE };

/* One transaction. */
struct attempt {
    enum captures captures; /* that it tries to store */
    bool keys_wait;
    uint64_t stored_captures;
    uint64_t lost_captures;
};

struct saver saver_new(struct history *history) {
    /* Starting elsewhere each time, so that short runs of the proxy fill the parts evenly too. */
    return (struct saver){history, .rows_written = (uint64_t)clock_read(CLOCK_REALTIME),
                          .waiting_rows = MOST_WAITING}; /* the last run may have left some */
}

void saver_fini(struct saver *saver) {
    row_fini(&saver->row);
}

static enum capture_result write_capture(const struct history *history, enum captures captures,
                                         const struct entry *entry, struct buffer *out) {
    if (entry->record_result != CAPTURE_WHOLE) {
        return entry->record_result;
    }
    bool is_problem = has_problem(&entry->record->state.summary);
    if (captures > (is_problem ? CAPTURES_OF_PROBLEMS : CAPTURES_ALL)) {
        return CAPTURE_WRITE_FAILED;
    }
    size_t share = (size_t)history->store.limits.ended.bytes / CAPTURE_SHARE;
    size_t limit = history->settings->capture_max_bytes;
    *out = buffer_with_limit(share < limit ? share : limit);
    return record_write_capture(entry->record, entry->transcriber, out);
}

static unsigned current_part(const struct saver *saver) {
    return saver->rows_written / ROWS_OF_PART % KEY_PARTS;
}

static void put(struct saver *saver, struct attempt *attempt, const struct entry *entry,
                bool is_open) {
    struct store *store = &saver->history->store;
    if (store->database.sql.fault) {
        return;
    }
    struct row *row = &saver->row;
    struct buffer capture = {0};
    row->id = entry->id;
    row->part = attempt->keys_wait ? KEY_WAITING_PART : current_part(saver);
    saver->rows_written++;
    saver->waiting_rows += attempt->keys_wait;
    row->record_result = is_open
                             ? CAPTURE_NOT_DUE
                             : write_capture(saver->history, attempt->captures, entry, &capture);
    bool has_capture = capture_exists(row->record_result);
    attempt->stored_captures += has_capture;
    attempt->lost_captures += !has_capture && row->record_result != CAPTURE_NOT_DUE;
    if (row_fill(row, entry->record, is_open)) {
        store_put(store, row, has_capture ? buffer_slice(&capture) : NO_SLICE);
    } else {
        sql_out_of_memory(&store->database.sql);
    }
    buffer_fini(&capture);
}

static void put_all(struct saver *saver, struct attempt *attempt, const struct batch *batch) {
    struct store *store = &saver->history->store;
    if (batch->replaces_open_rows) {
        store_give_up_open(store);
    }
    for (const struct entry *entry = TAILQ_FIRST(&batch->ended); entry;
         entry = TAILQ_NEXT(entry, link)) {
        put(saver, attempt, entry, false);
    }
    for (size_t i = batch->open_count; i-- > 0;) {
        put(saver, attempt, batch->open[i], true);
    }
    if (batch->has_any_open && store->database.is_file) {
        store_note_still_open(store);
    }
    if (batch->replaces_open_rows) {
        store->usages.of[GROUP_UNFINISHED] = store_count(store, GROUP_UNFINISHED);
    }
}

static bool try_to_save(struct saver *saver, struct attempt *attempt, const struct batch *batch) {
    struct history *history = saver->history;
    struct store *store = &history->store;
    bool tidies = batch->now >= saver->next_tidy_at;
    store_begin(store);
    put_all(saver, attempt, batch);
    totals_write(&history->totals, &store->database.sql);
    bool is_trimmed = trim_store(store, (int64_t)batch->ended_count + EXTRA_DROPS);
    if (tidies) {
        trim_leftovers(store);
    }
    bool is_saved = store_commit(store);
    saver->has_more_to_trim = is_saved && !is_trimmed;
    if (is_saved && tidies) {
        saver->next_tidy_at = batch->now + TIDY_INTERVAL;
        store_overwrite_deleted(store);
    }
    if (is_saved && saver->waiting_rows > MOST_WAITING) {
        saver->waiting_rows = 0;
        store_move_waiting_keys(store, current_part(saver));
    }
    return is_saved;
}

/* On a single core, an event would otherwise wait for the rest of this thread's time slice. */
static int yield_to_streams(void *end) {
    if (clock_now() < *(const agui_time *)end) {
        sched_yield();
    }
    return 0;
}

bool saver_save(struct saver *saver, const struct batch *batch) {
    struct history *history = saver->history;
    struct database *database = &history->store.database;
    bool keys_wait = database->is_file && batch->ended_count + batch->open_count <= SMALL_BATCH;
    struct attempt attempt = {CAPTURES_ALL, keys_wait, 0, 0};
    bool is_saved;
    agui_time end_of_yielding = batch->now + YIELDING_TIME;
    pthread_mutex_lock(&history->store_lock);
    sqlite3_progress_handler(database->sql.connection, STEPS_BETWEEN_YIELDS, yield_to_streams,
                             &end_of_yielding);
    /* A disk that is nearly full may yet have room for the records without their captures. */
    while (!(is_saved = try_to_save(saver, &attempt, batch)) && attempt.stored_captures) {
        attempt = (struct attempt){attempt.captures + 1, keys_wait, 0, 0};
    }
    sqlite3_progress_handler(database->sql.connection, 0, NULL, NULL);
    bool has_moved = batch->ended_count && database_has_moved(database);
    char cause[DATABASE_FAULT_BYTES];
    snprintf(cause, sizeof cause, "it cannot be written (%s)", database->sql.fault_text);
    pthread_mutex_unlock(&history->store_lock);

    if (!is_saved) {
        history_note_loss(history, TALLY_HISTORY_WRITE_FAILED, batch->ended_count, cause);
        return false;
    }
    totals_saved(&history->totals);
    sinks_tally(history->sinks, TALLY_HISTORY_CAPTURES_LOST, attempt.lost_captures);
    if (has_moved || *history->open_fault) {
        history_note_loss(history, TALLY_HISTORY_WRITE_FAILED, batch->ended_count,
                          has_moved ? "its file has been moved or deleted" : history->open_fault);
    } else if (attempt.captures != CAPTURES_ALL) {
        history_note_loss(history, TALLY_HISTORY_WRITE_FAILED, 0, cause);
    } else if (batch->ended_count && clock_now() - batch->now < BATCH_INTERVAL) {
        history_note_success(history);
    }
    return true;
}
