#include "proxy/sinks/history/store.h"

#include <assert.h>
#include <stdlib.h>

struct live *live_new(const struct settings *settings) {
    assert(agui_event_type_count() <= BAND_NO_TYPE);
    struct live *live = calloc(1, sizeof *live);
    if (!live) {
        return NULL;
    }
    live->limit = (struct usage){settings->live_exchanges, settings->live_bytes / 2};
    live->keeps_payloads = settings->live_payloads;
    /* A link from before a restart should not lead to some other exchange. */
    live->next_id = (uint64_t)clock_read(CLOCK_REALTIME);
    pthread_mutex_init(&live->lock, NULL);
    totals_init(&live->totals);
    TAILQ_INIT(&live->records);
    for (size_t i = 0; i < SHELF_COUNT; i++) {
        STAILQ_INIT(&live->shelves[i].records);
    }
    return live;
}

void live_free(struct live *live) {
    if (!live) {
        return;
    }
    for (struct live_record *next, *at = TAILQ_FIRST(&live->records); at; at = next) {
        next = TAILQ_NEXT(at, by_age);
        store_release(at);
    }
    totals_fini(&live->totals);
    pthread_mutex_destroy(&live->lock);
    free(live);
}

agui_severity record_worst_severity(const struct record_state *state) {
    agui_severity severity = AGUI_SEVERITY_ERROR;
    while (severity > AGUI_SEVERITY_OFF && !state->findings[severity]) {
        severity--;
    }
    return severity;
}

void store_add(struct live *live, struct live_record *record) {
    record->holders = 1;
    pthread_mutex_lock(&live->lock);
    record->id = live->next_id++;
    TAILQ_INSERT_HEAD(&live->records, record, by_age);
    live->open.records++;
    pthread_mutex_unlock(&live->lock);
}

bool store_charge(struct live *live, struct live_record *record, size_t bytes, bool is_urgent) {
    size_t room = is_urgent ? live->limit.bytes : live->limit.bytes / 4 * 3;
    if (live->open.bytes + bytes > room) {
        return false;
    }
    live->open.bytes += bytes;
    record->extra_bytes += (uint32_t)bytes;
    return true;
}

void store_release(struct live_record *record) {
    if (--record->holders) {
        return;
    }
    for (const struct note *older, *note = record->state.notes; note; note = older) {
        older = note->older;
        free((void *)note);
    }
    free(record->state.ids);
    free(record->timeline.bands);
    free(record);
}

static size_t bytes_of(const struct live_record *record) {
    const char *ids = record->state.ids;
    size_t ids_size = ids ? (size_t)(next_string(next_string(ids)) - ids) : 0;
    return sizeof *record + record->names_size + ids_size + record->extra_bytes;
}

/* Among equals, the one with the least to show. */
static struct shelf *fullest_shelf(struct live *live) {
    bool by_count = live->closed.records > live->limit.records;
    struct shelf *fullest = live->shelves;
    for (struct shelf *shelf = fullest + 1; shelf < live->shelves + SHELF_COUNT; shelf++) {
        if (by_count ? shelf->usage.records > fullest->usage.records
                     : shelf->usage.bytes > fullest->usage.bytes) {
            fullest = shelf;
        }
    }
    return fullest;
}

static void drop_oldest(struct live *live, struct shelf *shelf) {
    struct live_record *record = STAILQ_FIRST(&shelf->records);
    size_t bytes = bytes_of(record);
    STAILQ_REMOVE_HEAD(&shelf->records, on_shelf);
    TAILQ_REMOVE(&live->records, record, by_age);
    shelf->usage = (struct usage){shelf->usage.records - 1, shelf->usage.bytes - bytes};
    live->closed = (struct usage){live->closed.records - 1, live->closed.bytes - bytes};
    store_release(record);
}

static struct shelf *shelf_of(struct live *live, const struct live_record *record) {
    agui_severity worst = record_worst_severity(&record->state);
    bool is_unvalidated = record->state.reason && worst == AGUI_SEVERITY_OFF;
    return &live->shelves[is_unvalidated ? SHELF_UNVALIDATED : SHELF_CLEAN + worst];
}

/* Counts what has come onto a shelf, and drops what no longer fits. */
static void fill_shelf(struct live *live, struct shelf *shelf, size_t records, size_t bytes) {
    shelf->usage = (struct usage){shelf->usage.records + records, shelf->usage.bytes + bytes};
    live->closed = (struct usage){live->closed.records + records, live->closed.bytes + bytes};
    while (live->closed.records > live->limit.records || live->closed.bytes > live->limit.bytes) {
        drop_oldest(live, fullest_shelf(live));
    }
}

void store_shelve(struct live *live, struct live_record *record) {
    struct shelf *shelf = shelf_of(live, record);
    STAILQ_INSERT_TAIL(&shelf->records, record, on_shelf);
    live->open = (struct usage){live->open.records - 1, live->open.bytes - record->extra_bytes};
    fill_shelf(live, shelf, 1, bytes_of(record));
}

struct live_record *store_find(struct live *live, uint64_t id) {
    struct live_record *record = TAILQ_FIRST(&live->records);
    while (record && record->id > id) {
        record = TAILQ_NEXT(record, by_age);
    }
    return record && record->id == id ? record : NULL;
}

bool store_add_late_note(struct live *live, uint64_t id, struct note *note) {
    pthread_mutex_lock(&live->lock);
    struct live_record *record = store_find(live, id);
    bool is_found = record != NULL;
    if (is_found) {
        note->older = record->state.notes;
        record->state.notes = note;
        record->extra_bytes += (uint32_t)note_bytes(note);
        fill_shelf(live, shelf_of(live, record), 0, note_bytes(note));
    }
    pthread_mutex_unlock(&live->lock);
    return is_found;
}
