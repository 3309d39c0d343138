#include "proxy/record/payloads.h"

#include "proxy/record/excerpt.h"
#include "proxy/record/notes.h"
#include "proxy/record/verdict.h"

#include <stdlib.h>

enum {
    KIB = 1024,
    FIRST_OF_BAND = 20,
    NEIGHBOURS = 10, /* on each side of a finding */
    /* Of one event: */
    ROUTINE_BYTES = 2 * KIB,
    RECENT_BYTES = 16 * KIB,
    EXCERPTS_BYTES = 32 * KIB,
    WHOLE_BYTES = 64 * KIB,
    /* Past these, a record takes no more routine events, and then only those of findings, cut. */
    ROUTINE_BYTES_OF_RECORD = 64 * KIB,
    BYTES_OF_RECORD = 512 * KIB,
};

#define OMISSION " […] "

/* `text` may be only its start. */
struct event_text {
    int64_t index;
    struct slice text;
    size_t whole_size;
};

/* The latest events that have no note, or a cut one. A finding may yet make them worth keeping. */
struct recent_payloads {
    size_t bytes; /* of this allocation */
    size_t count;
    struct {
        int64_t index;
        size_t size;
        size_t whole_size;
    } events[NEIGHBOURS + 1]; /* the oldest first */
    size_t used;
    char texts[]; /* in the same order */
};

/* Its text is absent between events, and for a frame that cannot be decoded. */
static struct event_text event_at_hand(const struct record *record, int64_t index) {
    struct event_text event = {.index = index};
    event.text.data = agui_validator_payload(record->validator, &event.whole_size);
    event.text.size = event.whole_size;
    return event;
}

static bool keep(struct record *record, const struct event_text *event, struct slice text,
                 enum priority priority) {
    struct note head = {.kind = NOTE_PAYLOAD,
                        .event_index = event->index,
                        .whole_size = event->whole_size,
                        .size = text.size};
    bool is_kept = record_add_note(record, &head, text.data, priority);
    record->payload_bytes += is_kept ? (uint32_t)(sizeof head + head.size) : 0;
    return is_kept;
}

static const struct note *find_note(const struct record *record, int64_t index) {
    const struct note *note = record->state.notes;
    while (note && (note->kind != NOTE_PAYLOAD || note->event_index != index)) {
        note = note->older;
    }
    return note;
}

/* ---- Recent events -------------------------------------------------------------------------- */

static void forget_oldest(struct recent_payloads *recent) {
    recent->count--;
    recent->used -= recent->events[0].size;
    memmove(recent->texts, recent->texts + recent->events[0].size, recent->used);
    memmove(recent->events, recent->events + 1, recent->count * sizeof recent->events[0]);
}

/* Returns the room for text, which may be less than was asked for. */
static size_t make_room(struct record *record, size_t wanted) {
    struct recent_payloads *recent = record->recent_payloads;
    size_t taken = sizeof *recent + (recent ? recent->used : 0);
    size_t bytes = recent ? recent->bytes : 0;
    if (taken + wanted > bytes) {
        size_t grown_bytes = (taken + wanted + KIB - 1) / KIB * KIB;
        pthread_mutex_lock(&record->records->lock);
        bool may_grow = record_charge(record, grown_bytes - bytes, PRIORITY_ROUTINE);
        pthread_mutex_unlock(&record->records->lock);
        recent = may_grow ? realloc(recent, grown_bytes) : NULL;
        if (recent) {
            *recent = bytes ? *recent : (struct recent_payloads){0};
            recent->bytes = bytes = grown_bytes;
            record->recent_payloads = recent;
        }
    }
    return bytes ? bytes - taken : 0;
}

static void remember(struct record *record, const struct event_text *event) {
    struct recent_payloads *recent = record->recent_payloads;
    while (recent && recent->count && recent->events[0].index < event->index - NEIGHBOURS) {
        forget_oldest(recent);
    }
    struct slice text = slice_up_to(event->text, RECENT_BYTES);
    text = slice_up_to(text, make_room(record, text.size));
    recent = record->recent_payloads;
    if (recent && text.size) {
        recent->events[recent->count].index = event->index;
        recent->events[recent->count].size = text.size;
        recent->events[recent->count++].whole_size = event->whole_size;
        memcpy(recent->texts + recent->used, text.data, text.size);
        recent->used += text.size;
    }
}

/* Its text is absent if it is not among them. */
static struct event_text recall(const struct recent_payloads *recent, int64_t index) {
    size_t offset = 0;
    for (size_t i = 0; recent && i < recent->count; offset += recent->events[i++].size) {
        if (recent->events[i].index == index) {
            return (struct event_text){index,
                                       {recent->texts + offset, recent->events[i].size},
                                       recent->events[i].whole_size};
        }
    }
    return (struct event_text){.index = index};
}

void payloads_on_end(struct record *record) {
    if (record->recent_payloads) {
        pthread_mutex_lock(&record->records->lock);
        record->records->detail_bytes -= record->recent_payloads->bytes;
        record->detail_bytes -= (uint32_t)record->recent_payloads->bytes;
        pthread_mutex_unlock(&record->records->lock);
        free(record->recent_payloads);
        record->recent_payloads = NULL;
    }
}

/* ---- Events --------------------------------------------------------------------------------- */

static bool is_routine(const struct record *record) {
    const struct band *band = timeline_last_band(&record->timeline);
    return band && record->timeline.events - band->first_index < FIRST_OF_BAND &&
           record->payload_bytes < ROUTINE_BYTES_OF_RECORD;
}

static bool follows_finding(const struct record *record) {
    for (const struct kept_finding *kept = record->state.findings;
         kept && record->timeline.events - kept->events_before < NEIGHBOURS; kept = kept->older) {
        if (!is_note_on_agent(&kept->finding)) {
            return record->payload_bytes < BYTES_OF_RECORD;
        }
    }
    return false;
}

void payloads_on_event(struct record *record) {
    struct event_text event = event_at_hand(record, (int64_t)record->timeline.events);
    if (!event.text.data) {
        return;
    }
    bool is_kept = (is_routine(record) || follows_finding(record)) &&
                   keep(record, &event, slice_up_to(event.text, ROUTINE_BYTES), PRIORITY_ROUTINE);
    if (!is_kept || event.whole_size > ROUTINE_BYTES) {
        remember(record, &event);
    }
}

/* ---- Findings ------------------------------------------------------------------------------- */

/* Adds the part around the pointer to what is kept of the event so far. */
static void keep_excerpt(struct record *record, const struct event_text *event,
                         const struct note *note, const char *pointer) {
    struct slice so_far =
        note ? (struct slice){note->text, note->size} : slice_up_to(event->text, ROUTINE_BYTES);
    struct excerpt excerpt = excerpt_at(event->text, pointer);
    struct buffer text = buffer_with_limit(EXCERPTS_BYTES);
    bool grows = !memmem(so_far.data, so_far.size, excerpt.member.data, excerpt.member.size) &&
                 buffer_append(&text, so_far) && buffer_append(&text, SLICE(OMISSION)) &&
                 buffer_append(&text, excerpt.surroundings);
    /* One that is no shorter than the event would pass for whole. */
    struct slice longer = text.size < event->whole_size ? buffer_slice(&text) : event->text;
    if (!(grows && keep(record, event, longer, PRIORITY_FAULT)) && !note) {
        keep(record, event, so_far, PRIORITY_FAULT);
    }
    buffer_fini(&text);
}

static void keep_culprit(struct record *record, const struct event_text *event,
                         const char *pointer) {
    const struct note *note = find_note(record, event->index);
    if (note && note->size == event->whole_size) {
        return;
    }
    bool may_be_whole = event->text.size == event->whole_size && event->whole_size <= WHOLE_BYTES &&
                        record->payload_bytes < BYTES_OF_RECORD;
    if (!may_be_whole || !keep(record, event, event->text, PRIORITY_ROUTINE)) {
        keep_excerpt(record, event, note, pointer);
    }
}

static void keep_neighbour(struct record *record, int64_t index) {
    struct event_text event = recall(record->recent_payloads, index);
    if (event.text.data && record->payload_bytes < BYTES_OF_RECORD && !find_note(record, index)) {
        keep(record, &event, slice_up_to(event.text, ROUTINE_BYTES), PRIORITY_ROUTINE);
    }
}

void payloads_on_finding(struct record *record, const agui_finding *finding) {
    int64_t latest = (int64_t)record->timeline.events - 1;
    /* What is found of the whole stream, such as a hang, comes after its latest event. */
    int64_t middle = finding->event_index < 0 ? latest : finding->event_index;
    struct event_text culprit = event_at_hand(record, finding->event_index);
    if (finding->event_index != latest || !culprit.text.data) {
        culprit = recall(record->recent_payloads, finding->event_index);
    }
    int64_t reach = is_note_on_agent(finding) ? 0 : NEIGHBOURS;
    for (int64_t index = middle - reach; index <= middle + reach; index++) {
        if (index == finding->event_index && culprit.text.data) {
            keep_culprit(record, &culprit, finding->pointer);
        } else if (reach) {
            keep_neighbour(record, index);
        }
    }
}
