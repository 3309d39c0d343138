#include "proxy/sinks/history/history.h"

#include "proxy/record/verdict.h"

#include <assert.h>

static bool is_wanted(const struct settings *settings) {
    return settings->live_exchanges > 0;
}

static bool start(void *sink, const struct sink_setup *setup) {
    assert(agui_event_type_count() <= BAND_NO_TYPE);
    struct history *history = sink;
    const struct settings *settings = setup->settings;
    history->records = setup->records;
    history->limit = (struct usage){settings->live_exchanges, settings->live_bytes / 2};
    history->records->max_detail_bytes = history->limit.bytes;
    history->records->keeps_payloads = settings->live_payloads;
    /* A link from before a restart should not lead to some other exchange. */
    history->next_id = (uint64_t)clock_read(CLOCK_REALTIME);
    TAILQ_INIT(&history->entries);
    for (size_t i = 0; i < GROUP_COUNT; i++) {
        STAILQ_INIT(&history->groups[i].entries);
    }
    return true;
}

static void stop(void *sink) {
    struct history *history = sink;
    for (struct history_entry *next, *entry = TAILQ_FIRST(&history->entries); entry; entry = next) {
        next = TAILQ_NEXT(entry, by_age);
        record_release(entry->record);
    }
}

static void on_open(const struct sink_call *call) {
    struct history *history = call->sink;
    struct history_entry *entry = call->memo;
    entry->record = call->record;
    record_hold(call->record);
    pthread_mutex_lock(&history->records->lock);
    entry->id = history->next_id++;
    TAILQ_INSERT_HEAD(&history->entries, entry, by_age);
    history->open_count++;
    pthread_mutex_unlock(&history->records->lock);
}

/* Notes on the agent come with every run, so they set none apart. */
static bool has_finding_on_run(const struct record *record) {
    const struct kept_finding *kept = record->state.findings;
    while (kept && is_note_on_agent(&kept->finding)) {
        kept = kept->older;
    }
    return kept != NULL;
}

static struct group *group_of(struct history *history, const struct record *record) {
    const agui_summary *summary = &record->state.summary;
    enum group_kind kind = summary->errors              ? GROUP_ERROR
                           : summary->warnings          ? GROUP_WARNING
                           : summary->symptoms          ? GROUP_SYMPTOM
                           : run_has_failed(summary)    ? GROUP_FAILED
                           : has_finding_on_run(record) ? GROUP_INFO
                           : summary->reason            ? GROUP_UNVALIDATED
                                                        : GROUP_CLEAN;
    return &history->groups[kind];
}

/* Among equals, the one with the least to show. */
static struct group *largest_group(struct history *history) {
    bool by_count = history->ended.records > history->limit.records;
    struct group *largest = history->groups;
    for (struct group *group = largest + 1; group < history->groups + GROUP_COUNT; group++) {
        if (by_count ? group->usage.records > largest->usage.records
                     : group->usage.bytes > largest->usage.bytes) {
            largest = group;
        }
    }
    return largest;
}

/* To count less, pass the negated amounts. */
static void count(struct history *history, struct group *group, size_t records, size_t bytes) {
    group->usage = (struct usage){group->usage.records + records, group->usage.bytes + bytes};
    history->ended = (struct usage){history->ended.records + records, history->ended.bytes + bytes};
}

static void drop_oldest(struct history *history, struct group *group) {
    struct history_entry *entry = STAILQ_FIRST(&group->entries);
    struct record *record = entry->record;
    STAILQ_REMOVE_HEAD(&group->entries, in_group);
    TAILQ_REMOVE(&history->entries, entry, by_age);
    count(history, group, -(size_t)1, -entry->bytes);
    entry->record = NULL;
    record_release(record);
}

/* Counts the entry at its present size, and drops what no longer fits, which may be that entry. */
static void make_room_for(struct history *history, struct history_entry *entry) {
    size_t bytes = record_bytes(entry->record);
    count(history, group_of(history, entry->record), entry->bytes == 0, bytes - entry->bytes);
    entry->bytes = bytes;
    while (history->ended.records > history->limit.records ||
           history->ended.bytes > history->limit.bytes) {
        drop_oldest(history, largest_group(history));
    }
}

static void on_close(const struct sink_call *call) {
    struct history *history = call->sink;
    struct history_entry *entry = call->memo;
    pthread_mutex_lock(&history->records->lock);
    history->open_count--;
    STAILQ_INSERT_TAIL(&group_of(history, call->record)->entries, entry, in_group);
    make_room_for(history, entry);
    pthread_mutex_unlock(&history->records->lock);
}

/* The name of its capture has made the record larger. */
static void on_done(const struct sink_call *call) {
    struct history *history = call->sink;
    struct history_entry *entry = call->memo;
    if (call->record->state.capture) {
        pthread_mutex_lock(&history->records->lock);
        if (entry->record) {
            make_room_for(history, entry);
        }
        pthread_mutex_unlock(&history->records->lock);
    }
}

const struct sink history_sink = {
    .state_bytes = sizeof(struct history),
    .memo_bytes = sizeof(struct history_entry),
    .is_wanted = is_wanted,
    .start = start,
    .stop = stop,
    .open = on_open,
    .close = on_close,
    .done = on_done,
};
