/* What the history's threads share: the workers (history.c), its own (thread.c), and the one that
 * answers the page (query.c). */
#pragma once

#include "core/base/queue.h"
#include "proxy/observe/sinks.h"
#include "proxy/sinks/history/store.h"
#include "proxy/sinks/history/totals.h"

enum { BATCH_INTERVAL = 500 * MILLISECOND, NOTICE_BYTES = DATABASE_FAULT_BYTES + 100 };

/* The history's memo in a record, which it holds for as long as the entry is in a list. */
struct entry {
    TAILQ_ENTRY(entry) link;
    struct record *record;
    int64_t id;                      /* when it began, in microseconds since 1970 */
    struct transcriber *transcriber; /* taken from the ended record, for --record */
    uint8_t record_result;

    /* The writer's alone: how the open exchange stood when it was last written. */
    uint16_t writes;
    uint32_t written_revision;
    uint32_t written_events;
    uint32_t written_batch;
};

TAILQ_HEAD(entries, entry);

/* What the ended exchanges amount to. */
struct waiting {
    size_t count;
    size_t bytes;
    size_t transcript_bytes;
};

struct history {
    const struct settings *settings;
    const struct sinks *sinks;
    struct records *records;
    char open_fault[DATABASE_FAULT_BYTES]; /* why memory stands in for the file, or empty */
    bool has_thread;
    pthread_t thread;
    struct totals totals;

    /* The lock of the records guards these. */
    int64_t last_id;
    struct entries open; /* the newest first */
    size_t open_count;
    struct entries ended; /* and not yet written */
    struct waiting waiting;
    bool has_stale_rows; /* some may be stored as open that are not */
    bool is_stopping;
    uint64_t lost;
    char fault[NOTICE_BYTES]; /* what the page is told, or empty */
    bool fault_is_told;       /* in the log */
    agui_time quiet_until;

    pthread_cond_t wakes_writer;
    agui_time next_batch_at;
    agui_time writing_since; /* 0 between batches */
    pthread_cond_t wakes_readers;
    uint64_t reads_asked; /* a batch follows each, to bring the store up to date */
    uint64_t reads_served;
    int64_t wanted_id;

    pthread_mutex_t store_lock; /* never taken by a worker */
    struct store store;
};
