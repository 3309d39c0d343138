/* How the history is laid out, for the files that write and read it.
 *
 * One lock guards it. A worker takes it a bounded number of times for each exchange. A reader
 * takes it to copy what may change and to hold a record, and formats afterwards. */
#pragma once

#include "proxy/sinks/history/live.h"
#include "proxy/sinks/history/totals.h"

#include <pthread.h>
#include <string.h>
#include <sys/queue.h>

enum note_kind { NOTE_FINDING, NOTE_PAYLOAD, NOTE_SKIP, NOTE_ERROR, NOTE_CAPTURE };

/* Something said of an exchange. It never changes, so it is read with no lock. */
struct note {
    const struct note *older;
    enum note_kind kind;
    int64_t event_index;
    size_t whole_bytes; /* of a payload, before it was cut */
    size_t size;
    char text[]; /* ends in a NUL that `size` leaves out */
};

/* A NOTE_FINDING's text begins with this. Its message, event type and pointer follow. */
struct finding_head {
    const agui_rule *rule;
    const char *spec_url;
    int64_t related_event_index;
    uint64_t events_before; /* it was found */
    agui_time at;
    uint8_t severity;
    uint8_t blames;
    bool breaks_client;
};

/* What changes in a record. It is written under the lock, and while open by its worker alone. */
struct record_state {
    const char *route;
    const char *reason; /* why it is not validated, or NULL */
    char *ids;          /* the thread's, a NUL, and the run's; or NULL */
    const struct note *notes;
    agui_time response_at;
    agui_time ended_at; /* 0 while it is open */
    uint32_t findings[SEVERITY_SLOTS];
    uint16_t status;
    uint16_t features; /* a bit for each that was exercised */
    uint8_t outcome;
};

struct live_record {
    struct timeline timeline;
    struct record_state state;
    uint64_t id;
    agui_time started_at;
    TAILQ_ENTRY(live_record) by_age;
    STAILQ_ENTRY(live_record) on_shelf;
    uint32_t extra_bytes; /* of bands and notes */
    uint16_t holders;     /* the history, and readers */

    /* For the worker, while the exchange is open. */
    uint16_t finding_count;
    uint32_t payload_bytes;
    struct live *live;
    const struct log_subject *subject;
    const agui_validator *validator;

    uint16_t names_size;
    char names[]; /* the request id, the method and the path, each with a NUL */
};

/* Closed records lie on a shelf by what was found. The fullest shelf gives way, so that a flood
 * of one kind cannot push out the others. */
enum { SHELF_UNVALIDATED = 0, SHELF_CLEAN = 1, SHELF_COUNT = SHELF_CLEAN + SEVERITY_SLOTS };

struct usage {
    size_t records;
    size_t bytes;
};

struct shelf {
    STAILQ_HEAD(, live_record) records;
    struct usage usage;
};

struct live {
    struct usage limit; /* of closed records; open ones may take as many bytes again */
    bool keeps_payloads;
    struct totals totals;

    pthread_mutex_t lock;
    uint64_t next_id;
    TAILQ_HEAD(, live_record) records; /* the newest first */
    struct shelf shelves[SHELF_COUNT];
    struct usage closed;
    struct usage open; /* its bytes are the extra ones */
};

/* The string after this one, where several lie end to end. */
static inline const char *next_string(const char *text) {
    return text + strlen(text) + 1;
}

static inline size_t note_bytes(const struct note *note) {
    return sizeof *note + note->size + 1;
}

static inline struct finding_head finding_head_of(const struct note *note) {
    struct finding_head head;
    memcpy(&head, note->text, sizeof head);
    return head;
}

agui_severity record_worst_severity(const struct record_state *state);

/* These take the lock. */

void store_add(struct live *live, struct live_record *record);
/* Gives a note to a closed record. False if that has left the history. */
bool store_add_late_note(struct live *live, uint64_t id, struct note *note);

/* These need it taken. */

/* NULL if it is not in the history. */
struct live_record *store_find(struct live *live, uint64_t id);
/* Whether an open record may grow by `bytes`, which it is then charged. Part of the room is only
 * for what `is_urgent`. */
bool store_charge(struct live *live, struct live_record *record, size_t bytes, bool is_urgent);
/* Takes a record that has closed, and drops what no longer fits, which may be that record. */
void store_shelve(struct live *live, struct live_record *record);
/* Frees the record if nobody else holds it. */
void store_release(struct live_record *record);
