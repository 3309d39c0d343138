#include "proxy/sinks/history/batch.h"

#include <stdlib.h>

enum { NEWEST_SHOWN = 400 }; /* open exchanges whose every event a reader gets to see */

struct occasion {
    agui_time now;
    uint32_t number;
    bool is_for_reader;
};

/* A stream's every event would cost more to write than to relay. So for a file, an open exchange is
 * written once it has lasted, when more is known of it, and when it falls silent, ever more rarely.
 */
static bool is_due(const struct entry *entry, struct occasion occasion, bool is_shown) {
    const struct record *record = entry->record;
    if (!entry->writes) {
        return occasion.is_for_reader || occasion.now - record->started_at > BATCH_INTERVAL / 2;
    }
    bool has_new_events = (uint32_t)record->timeline.events != entry->written_events;
    bool is_silent = occasion.now - record->timeline.last_at > BATCH_INTERVAL;
    bool has_rested = occasion.number - entry->written_batch >= entry->writes;
    return record->revision != entry->written_revision ||
           (has_new_events && (is_shown || (is_silent && has_rested)));
}

static void choose_open(struct batch *batch, struct history *history, struct occasion occasion) {
    batch->open = calloc(history->open_count + 1, sizeof(struct entry *));
    if (!batch->open) {
        return;
    }
    batch->replaces_open_rows = history->has_stale_rows;
    history->has_stale_rows = false;
    size_t place = 0;
    for (struct entry *entry = TAILQ_FIRST(&history->open); entry;
         entry = TAILQ_NEXT(entry, link), place++) {
        bool is_shown =
            occasion.is_for_reader && (place < NEWEST_SHOWN || entry->id == history->wanted_id);
        if (batch->replaces_open_rows || is_due(entry, occasion, is_shown)) {
            record_hold(entry->record);
            batch->open[batch->open_count++] = entry;
            entry->writes +=
                !entry->writes || (!occasion.is_for_reader && entry->writes < UINT16_MAX);
            entry->written_revision = entry->record->revision;
            entry->written_events = (uint32_t)entry->record->timeline.events;
            entry->written_batch = occasion.number;
        }
    }
}

void batch_take(struct batch *batch, struct history *history, uint32_t number) {
    struct occasion occasion = {clock_now(), number, history->reads_asked > history->reads_served};
    *batch = (struct batch){.now = occasion.now,
                            .ended_count = history->waiting.count,
                            .has_any_open = history->open_count > 0};
    TAILQ_INIT(&batch->ended);
    TAILQ_CONCAT(&batch->ended, &history->ended, link);
    history->waiting = (struct waiting){0};
    if (history->store.database.is_file || occasion.is_for_reader) {
        choose_open(batch, history, occasion);
    }
}

void entry_release(struct entry *entry) {
    transcriber_free(entry->transcriber);
    record_release(entry->record);
}

void batch_release(struct batch *batch) {
    for (struct entry *next, *entry = TAILQ_FIRST(&batch->ended); entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        entry_release(entry);
    }
    for (size_t i = 0; i < batch->open_count; i++) {
        record_release(batch->open[i]->record);
    }
    free(batch->open);
}
