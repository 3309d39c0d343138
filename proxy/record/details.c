#include "proxy/record/details.h"

#include "proxy/record/notes.h"
#include "proxy/record/payloads.h"
#include "proxy/record/verdict.h"

#include <stdlib.h>

enum {
    FIRST_BANDS = 4, /* enough for a chat answer while it is open */
    MAX_BANDS = 1024,
    MAX_FINDINGS = 100, /* past it, only the first of each rule */
    MAX_FINDINGS_OF_RULE = 10,
    MAX_EARLIER_IDS = 200,
};

void record_add_skip(struct record *record, const char *detail) {
    if (keeps_details(record)) {
        record_add_note(record, &(struct note){.kind = NOTE_SKIP, .size = strlen(detail)}, detail,
                        PRIORITY_FAULT);
    }
}

/* ---- Runs ----------------------------------------------------------------------------------- */

static void keep_earlier_id(struct record *record, struct slice id) {
    size_t count = 0;
    for (const struct note *note = record->state.notes; note; note = note->older) {
        if (note->kind == NOTE_EARLIER_ID &&
            (++count == MAX_EARLIER_IDS ||
             slice_equal(id, (struct slice){note->text, note->size}))) {
            return;
        }
    }
    record_add_note(record, &(struct note){.kind = NOTE_EARLIER_ID, .size = id.size}, id.data,
                    PRIORITY_ROUTINE);
}

static bool names_id(const agui_summary *summary, struct slice id) {
    return slice_equal(id, slice_of(summary->thread_id)) ||
           slice_equal(id, slice_of(summary->run_id));
}

void record_begin_run(struct record *record) {
    const agui_summary *now = agui_validator_summary(record->validator);
    const agui_summary *before = &record->state.summary;
    struct slice ids[] = {slice_of(before->thread_id), slice_of(before->run_id)};
    if (!keeps_details(record) || (slice_equal(ids[0], slice_of(now->thread_id)) &&
                                   slice_equal(ids[1], slice_of(now->run_id)))) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        if (ids[i].size && !names_id(now, ids[i])) {
            keep_earlier_id(record, ids[i]);
        }
    }
    record_update(record);
}

/* ---- Events --------------------------------------------------------------------------------- */

static void grow_timeline(struct record *record) {
    struct timeline *timeline = &record->timeline;
    size_t capacity = timeline->capacity ? 2 * timeline->capacity : FIRST_BANDS;
    if (capacity > MAX_BANDS) {
        return;
    }
    pthread_mutex_lock(&record->records->lock);
    if (record_charge(record, (capacity - timeline->capacity) * sizeof(struct band),
                      PRIORITY_ROUTINE)) {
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

void record_add_unusual_event(struct record *record, size_t type, agui_time at) {
    struct timeline *timeline = &record->timeline;
    uint64_t index = timeline->events;
    timeline->steady_type = (uint8_t)type;
    if (!keeps_details(record)) {
        return;
    }
    /* The first event shows that it is validated. */
    if (index == 0) {
        record_update(record);
    }
    if (timeline_needs_band(timeline, type, at)) {
        add_band(record, (struct band){at, timeline->last_at, index, type});
    }
    if (record->records->keeps_payloads) {
        payloads_on_event(record);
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
    bool fits = record_charge(record, bytes, PRIORITY_FAULT);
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
    if (wants_finding(record, finding->rule) && keep_finding(record, finding) && events) {
        if (finding->event_index == (int64_t)events - 1 && !is_note_on_agent(finding)) {
            single_out_last_event(record);
        }
        if (record->records->keeps_payloads) {
            payloads_on_finding(record, finding);
        }
    }
    record_update(record);
}
