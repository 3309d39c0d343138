/* The worker's side: what happens in an exchange goes into its record. */
#include "proxy/sinks/history/store.h"

#include "core/base/slice.h"

#include <assert.h>
#include <stdlib.h>

enum {
    FIRST_BANDS = 4, /* enough for a chat answer while it is open */
    MAX_BANDS = 1024,
    MAX_FINDINGS = 100, /* past it, only the first of each rule */
    MAX_FINDINGS_OF_RULE = 10,
    MAX_PAYLOAD_BYTES = 2048,
    MAX_PAYLOADS_OF_BAND = 20,
    MAX_PAYLOAD_BYTES_OF_RECORD = 64 * 1024,
};

static_assert(offsetof(struct live_record, timeline) == 0, "live_note_event() relies on it");

static size_t joined_size(const struct slice *parts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += parts[i].size;
    }
    return size;
}

static void join(char *out, const struct slice *parts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        out = mempcpy(out, parts[i].data, parts[i].size);
    }
}

/* With its NUL. NULL counts as empty. */
static struct slice whole(const char *text) {
    return text ? (struct slice){text, strlen(text) + 1} : SLICE("\0");
}

struct live_record *live_open(struct live *live, const struct log_subject *subject, agui_time now) {
    if (!live) {
        return NULL;
    }
    struct slice names[] = {whole(subject->request_id), whole(subject->method),
                            whole(subject->path)};
    size_t size = joined_size(names, COUNT_OF(names));
    struct live_record *record = malloc(sizeof *record + size);
    if (!record) {
        return NULL;
    }
    *record = (struct live_record){
        .timeline = {.last_at = now, .folding_type = BAND_NO_TYPE},
        .state = {.route = subject->route, .reason = "no_response"},
        .started_at = now,
        .live = live,
        .subject = subject,
        .names_size = (uint16_t)size,
    };
    join(record->names, names, COUNT_OF(names));
    store_add(live, record);
    return record;
}

void live_follow(struct live_record *record, const agui_validator *validator) {
    if (record) {
        record->validator = validator;
    }
}

/* A new copy of the ids, or the old one if they are the same. */
static char *current_ids(char *old, const agui_summary *summary) {
    struct slice ids[] = {whole(summary->thread_id), whole(summary->run_id)};
    bool is_same = old ? strcmp(old, ids[0].data) == 0 && strcmp(next_string(old), ids[1].data) == 0
                       : !summary->thread_id && !summary->run_id;
    char *copy = is_same ? NULL : malloc(joined_size(ids, COUNT_OF(ids)));
    if (!copy) {
        return old;
    }
    join(copy, ids, COUNT_OF(ids));
    return copy;
}

static uint32_t at_most_32_bits(uint64_t count) {
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

/* The record's state, brought up to date. It is for publish(). */
static struct record_state current_state(const struct live_record *record) {
    struct record_state state = record->state;
    state.route = record->subject->route;
    if (record->validator) {
        const agui_summary *summary = agui_validator_summary(record->validator);
        state.reason = summary->reason;
        state.ids = current_ids(state.ids, summary);
        state.findings[AGUI_SEVERITY_ERROR] = at_most_32_bits(summary->errors);
        state.findings[AGUI_SEVERITY_WARNING] = at_most_32_bits(summary->warnings);
        state.findings[AGUI_SEVERITY_INFO] = at_most_32_bits(summary->info);
    }
    return state;
}

/* A state that has ended gives the record away. */
static void publish(struct live_record *record, struct record_state state) {
    struct live *live = record->live;
    char *stale_ids = state.ids == record->state.ids ? NULL : record->state.ids;
    pthread_mutex_lock(&live->lock);
    record->state = state;
    if (state.ended_at) {
        store_shelve(live, record);
    }
    pthread_mutex_unlock(&live->lock);
    free(stale_ids);
}

static struct note *note_new(const struct note *head, const struct slice *parts, size_t count) {
    size_t size = joined_size(parts, count);
    struct note *note = malloc(sizeof *head + size + 1);
    if (note) {
        *note = *head;
        note->size = size;
        join(note->text, parts, count);
        note->text[size] = '\0';
    }
    return note;
}

static bool add_note(struct live_record *record, const struct note *head, const struct slice *parts,
                     size_t count, bool is_urgent) {
    struct note *note = note_new(head, parts, count);
    if (!note) {
        return false;
    }
    note->older = record->state.notes;
    pthread_mutex_lock(&record->live->lock);
    bool fits = store_charge(record->live, record, note_bytes(note), is_urgent);
    if (fits) {
        record->state.notes = note;
    }
    pthread_mutex_unlock(&record->live->lock);
    if (!fits) {
        free(note);
    }
    return fits;
}

static void add_sentence(struct live_record *record, enum note_kind kind, const char *sentence) {
    struct slice text = {sentence, strlen(sentence)};
    add_note(record, &(struct note){.kind = kind}, &text, 1, true);
}

/* Of the event being judged. */
static void add_payload(struct live_record *record, uint64_t index, bool is_urgent) {
    struct slice text;
    text.data = agui_validator_payload(record->validator, &text.size);
    if (!text.data) {
        return;
    }
    struct note head = {
        .kind = NOTE_PAYLOAD, .event_index = (int64_t)index, .whole_bytes = text.size};
    text.size = text.size < MAX_PAYLOAD_BYTES ? text.size : MAX_PAYLOAD_BYTES;
    add_note(record, &head, &text, 1, is_urgent);
    record->payload_bytes += (uint32_t)(sizeof head + text.size);
}

static void grow_timeline(struct live_record *record) {
    struct timeline *timeline = &record->timeline;
    size_t capacity = timeline->capacity ? 2 * timeline->capacity : FIRST_BANDS;
    size_t added_bytes = (capacity - timeline->capacity) * sizeof(struct band);
    if (capacity > MAX_BANDS) {
        return;
    }
    pthread_mutex_lock(&record->live->lock);
    if (store_charge(record->live, record, added_bytes, false)) {
        struct band *bands = realloc(timeline->bands, capacity * sizeof *bands);
        if (bands) {
            timeline->bands = bands;
            timeline->capacity = (uint16_t)capacity;
        }
    }
    pthread_mutex_unlock(&record->live->lock);
}

static void add_band(struct live_record *record, struct band band) {
    if (timeline_needs_room(&record->timeline)) {
        grow_timeline(record);
    }
    timeline_add_band(&record->timeline, band);
}

static bool wants_payload(const struct live_record *record) {
    const struct band *band = timeline_last_band(&record->timeline);
    return record->live->keeps_payloads && band &&
           record->timeline.events - band->first_index < MAX_PAYLOADS_OF_BAND &&
           record->payload_bytes < MAX_PAYLOAD_BYTES_OF_RECORD;
}

void live_note_turn(struct live_record *record, size_t type, agui_time at) {
    struct timeline *timeline = &record->timeline;
    uint64_t index = timeline->events;
    /* The first event settles the route, and once it has been judged the ids are known. */
    if (index == 0 || (index == 1 && !record->state.ids)) {
        publish(record, current_state(record));
    }
    if (timeline_turns(timeline, type, at)) {
        add_band(record, (struct band){at, timeline->last_at, index, type});
    }
    timeline->folding_type = (uint8_t)type;
    if (wants_payload(record)) {
        add_payload(record, index, false);
        timeline->folding_type = BAND_NO_TYPE;
    }
}

/* Gives the latest event a band of its own, so that its finding is drawn at its very time. */
static void single_out_last_event(struct live_record *record) {
    struct timeline *timeline = &record->timeline;
    const struct band *band = timeline_last_band(timeline);
    uint64_t index = timeline->events - 1;
    if (band && band->type != BAND_MIXED && band->first_index < index) {
        add_band(record,
                 (struct band){timeline->last_at, timeline->previous_at, index, band->type});
    }
    timeline->is_parted = true;
    timeline->folding_type = BAND_NO_TYPE;
}

static bool has_payload(const struct live_record *record, int64_t index) {
    const struct note *note = record->state.notes;
    while (note && note->kind != NOTE_PAYLOAD) {
        note = note->older;
    }
    return note && note->event_index == index;
}

static bool wants_finding(const struct live_record *record, const agui_rule *rule) {
    size_t most = record->finding_count < MAX_FINDINGS ? MAX_FINDINGS_OF_RULE : 1;
    size_t kept = 0;
    for (const struct note *note = record->state.notes; note && kept < most; note = note->older) {
        kept += note->kind == NOTE_FINDING && finding_head_of(note).rule == rule;
    }
    return kept < most;
}

static void add_finding(struct live_record *record, const agui_finding *finding) {
    uint64_t events = record->timeline.events;
    struct finding_head head = {
        .rule = finding->rule,
        .spec_url = finding->spec_url,
        .related_event_index = finding->related_event_index,
        .events_before = events,
        .at = clock_now(),
        .severity = (uint8_t)finding->severity,
        .blames = (uint8_t)finding->blames,
        .breaks_client = finding->breaks_client,
    };
    struct slice parts[] = {{(const char *)&head, sizeof head},
                            whole(finding->message),
                            whole(finding->event_type),
                            whole(finding->pointer)};
    struct note note = {.kind = NOTE_FINDING, .event_index = finding->event_index};
    if (!add_note(record, &note, parts, COUNT_OF(parts), true)) {
        return;
    }
    record->finding_count++;
    if (events && finding->event_index == (int64_t)events - 1) {
        single_out_last_event(record);
        if (record->live->keeps_payloads && !has_payload(record, finding->event_index)) {
            add_payload(record, events - 1, true);
        }
    }
}

void live_note_finding(struct live_record *record, const agui_finding *finding) {
    if (!record) {
        return;
    }
    if (wants_finding(record, finding->rule)) {
        add_finding(record, finding);
    }
    live_count_findings(record, finding->rule, finding->severity, 1);
}

void live_count_findings(struct live_record *record, const agui_rule *rule, agui_severity severity,
                         uint64_t count) {
    if (record) {
        totals_count_findings(&record->live->totals, record->subject->route, rule, severity, count);
        publish(record, current_state(record));
    }
}

void live_note_skip(struct live_record *record, const char *detail) {
    if (record) {
        add_sentence(record, NOTE_SKIP, detail);
    }
}

void live_note_request_end(struct live_record *record) {
    if (record) {
        publish(record, current_state(record));
    }
}

void live_note_response(struct live_record *record, int status, agui_time now) {
    if (record) {
        struct record_state state = current_state(record);
        state.status = (uint16_t)status;
        state.response_at = now;
        publish(record, state);
    }
}

uint64_t live_close(struct live_record *record, const struct log_exchange *ending) {
    if (!record) {
        return 0;
    }
    if (ending->error) {
        add_sentence(record, NOTE_ERROR, ending->error);
    }
    struct record_state state = current_state(record);
    state.reason = ending->summary->reason;
    state.outcome = (uint8_t)ending->summary->outcome;
    state.status = (uint16_t)ending->status;
    state.ended_at = record->started_at + ending->duration;
    state.features = totals_count_exchange(&record->live->totals, state.route,
                                           ending->summary->validated ? record->validator : NULL);
    uint64_t id = record->id;
    publish(record, state);
    return id;
}

void live_note_capture(struct live *live, uint64_t id, const char *file) {
    struct slice text = {file, strlen(file)};
    struct note *note = live ? note_new(&(struct note){.kind = NOTE_CAPTURE}, &text, 1) : NULL;
    if (note && !store_add_late_note(live, id, note)) {
        free(note);
    }
}
