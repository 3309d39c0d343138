#include "proxy/record/details.h"

#include "proxy/record/verdict.h"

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

/* The last quarter of the room is only for what tells of a fault. */
enum priority { PRIORITY_ROUTINE, PRIORITY_FAULT };

static bool keeps_details(const struct record *record) {
    return record->records->max_detail_bytes > 0;
}

/* Whether the record may grow by `bytes`, which it is then charged. It needs the lock. */
static bool charge(struct record *record, size_t bytes, enum priority priority) {
    struct records *records = record->records;
    size_t room = records->max_detail_bytes;
    if (records->detail_bytes + bytes > (priority == PRIORITY_FAULT ? room : room / 4 * 3)) {
        return false;
    }
    records->detail_bytes += bytes;
    record->detail_bytes += (uint32_t)bytes;
    return true;
}

static void add_note(struct record *record, const struct note *head, const char *text,
                     enum priority priority) {
    size_t bytes = sizeof *head + head->size;
    struct note *note = malloc(bytes);
    if (!note) {
        return;
    }
    *note = *head;
    note->older = record->state.notes;
    memcpy(note->text, text, head->size);
    pthread_mutex_lock(&record->records->lock);
    if (charge(record, bytes, priority)) {
        record->state.notes = note;
        note = NULL;
    }
    pthread_mutex_unlock(&record->records->lock);
    free(note);
}

void record_add_skip(struct record *record, const char *detail) {
    if (keeps_details(record)) {
        add_note(record, &(struct note){.kind = NOTE_SKIP, .size = strlen(detail)}, detail,
                 PRIORITY_FAULT);
    }
}

/* ---- Events --------------------------------------------------------------------------------- */

/* Of the event being judged. */
static void add_payload(struct record *record, uint64_t index, enum priority priority) {
    struct note head = {.kind = NOTE_PAYLOAD, .event_index = (int64_t)index};
    const char *text = agui_validator_payload(record->validator, &head.whole_size);
    if (text) {
        head.size = head.whole_size < MAX_PAYLOAD_BYTES ? head.whole_size : MAX_PAYLOAD_BYTES;
        add_note(record, &head, text, priority);
        record->payload_bytes += (uint32_t)(sizeof head + head.size);
    }
}

static void grow_timeline(struct record *record) {
    struct timeline *timeline = &record->timeline;
    size_t capacity = timeline->capacity ? 2 * timeline->capacity : FIRST_BANDS;
    if (capacity > MAX_BANDS) {
        return;
    }
    pthread_mutex_lock(&record->records->lock);
    if (charge(record, (capacity - timeline->capacity) * sizeof(struct band), PRIORITY_ROUTINE)) {
        struct band *bands = realloc(timeline->bands, capacity * sizeof *bands);
        if (bands) {
            timeline->bands = bands;
            timeline->capacity = (uint16_t)capacity;
        }
    }
    pthread_mutex_unlock(&record->records->lock);
}

static void add_band(struct record *record, struct band band) {
    if (timeline_needs_room(&record->timeline)) {
        grow_timeline(record);
    }
    timeline_add_band(&record->timeline, band);
}

static bool wants_payload(const struct record *record) {
    const struct band *band = timeline_last_band(&record->timeline);
    return record->records->keeps_payloads && band &&
           record->timeline.events - band->first_index < MAX_PAYLOADS_OF_BAND &&
           record->payload_bytes < MAX_PAYLOAD_BYTES_OF_RECORD;
}

void record_add_unusual_event(struct record *record, size_t type, agui_time at) {
    struct timeline *timeline = &record->timeline;
    uint64_t index = timeline->events;
    timeline->steady_type = (uint8_t)type;
    if (!keeps_details(record)) {
        return;
    }
    /* The first event shows that it is validated. By the second, the ids are known. */
    const agui_summary *summary = &record->state.summary;
    if (index == 0 || (index == 1 && !summary->thread_id && !summary->run_id)) {
        record_update(record);
    }
    if (timeline_needs_band(timeline, type, at)) {
        add_band(record, (struct band){at, timeline->last_at, index, type});
    }
    if (wants_payload(record)) {
        add_payload(record, index, PRIORITY_ROUTINE);
        timeline->steady_type = BAND_NO_TYPE;
    }
}

/* ---- Findings ------------------------------------------------------------------------------- */

/* Gives the latest event a band of its own, so that its finding is drawn at its very time. */
static void single_out_last_event(struct record *record) {
    struct timeline *timeline = &record->timeline;
    const struct band *band = timeline_last_band(timeline);
    uint64_t index = timeline->events - 1;
    if (band && band->type != BAND_MIXED && band->first_index < index) {
        add_band(record,
                 (struct band){timeline->last_at, timeline->previous_at, index, band->type});
    }
    timeline->ends_band = true;
    timeline->steady_type = BAND_NO_TYPE;
}

static bool has_payload(const struct record *record, int64_t index) {
    const struct note *note = record->state.notes;
    while (note && note->kind != NOTE_PAYLOAD) {
        note = note->older;
    }
    return note && note->event_index == index;
}

static bool wants_finding(const struct record *record, const agui_rule *rule) {
    size_t most = record->finding_count < MAX_FINDINGS ? MAX_FINDINGS_OF_RULE : 1;
    size_t count = 0;
    for (const struct kept_finding *kept = record->state.findings; kept && count < most;
         kept = kept->older) {
        count += kept->finding.rule == rule;
    }
    return count < most;
}

/* Copies the text to `*room`, which it moves on. An empty text counts as none. */
static const char *copy_text(char **room, const char *text) {
    char *copy = text && *text ? *room : NULL;
    *room = copy ? stpcpy(copy, text) + 1 : *room;
    return copy;
}

static bool keep_finding(struct record *record, const agui_finding *finding) {
    size_t bytes = sizeof(struct kept_finding) + slice_of(finding->message).size + 1 +
                   slice_of(finding->event_type).size + 1 + slice_of(finding->pointer).size + 1;
    struct kept_finding *kept = malloc(bytes);
    if (!kept) {
        return false;
    }
    *kept = (struct kept_finding){record->state.findings, *finding, record->timeline.events,
                                  clock_now()};
    char *room = kept->texts;
    kept->finding.message = copy_text(&room, finding->message);
    kept->finding.event_type = copy_text(&room, finding->event_type);
    kept->finding.pointer = copy_text(&room, finding->pointer);
    kept->finding.thread_id = kept->finding.run_id = NULL;
    kept->finding.line = 0;
    pthread_mutex_lock(&record->records->lock);
    bool fits = charge(record, bytes, PRIORITY_FAULT);
    if (fits) {
        record->state.findings = kept;
        record->finding_count++;
    }
    pthread_mutex_unlock(&record->records->lock);
    free(fits ? NULL : kept);
    return fits;
}

void record_add_finding(struct record *record, const agui_finding *finding) {
    if (!keeps_details(record)) {
        return;
    }
    uint64_t events = record->timeline.events;
    if (wants_finding(record, finding->rule) && keep_finding(record, finding) && events &&
        finding->event_index == (int64_t)events - 1) {
        if (!is_note_on_agent(finding)) {
            single_out_last_event(record);
        }
        if (record->records->keeps_payloads && !has_payload(record, finding->event_index)) {
            add_payload(record, events - 1, PRIORITY_FAULT);
        }
    }
    record_update(record);
}
