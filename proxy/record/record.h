/* The one account of an exchange, which the observer fills and every sink reads.
 *
 * One thread at a time has a record, and may read all of it freely. Any other takes the lock of
 * `records` to read `state` or the timeline's bands. Nothing here fails: at a limit, or out of
 * memory, a record holds less. */
#pragma once

#include "proxy/record/timeline.h"
#include "proxy/record/trace_context.h"
#include "proxy/record/transcriber.h"

#include <pthread.h>
#include <stddef.h>

/* What all records share. It outlives them. Details are bands, findings and notes. A sink that
 * needs details or transcripts gives them a limit when it starts; otherwise none are kept. */
struct records {
    pthread_mutex_t lock;
    size_t max_detail_bytes; /* of all open records together */
    size_t detail_bytes;
    bool keeps_payloads;
    struct transcript_budget transcripts;
    size_t memo_bytes; /* that each has for the sinks */
    atomic_uint_fast64_t next_request_id;
    bool starts_traces; /* for requests that bring none */
    struct id_source trace_ids;
};

/* These two never change, and last as long as their record, so reading them takes no lock. */

struct kept_finding {
    const struct kept_finding *older;
    agui_finding finding;   /* without the line and the ids */
    uint64_t events_before; /* it was found */
    agui_time found_at;
    char texts[];
};

enum note_kind {
    NOTE_PAYLOAD, /* of two for one event, the newer counts */
    NOTE_SKIP,
    NOTE_EARLIER_ID, /* of a thread or run that the summary no longer names */
};

struct note {
    const struct note *older;
    enum note_kind kind;
    int64_t event_index; /* of a payload */
    size_t whole_size;   /* before it was cut */
    size_t size;
    char text[];
};

/* The part of a record that changes. */
struct record_state {
    const char *route;    /* its name, which outlives the record */
    size_t route_label;   /* and its number */
    agui_summary summary; /* a copy, with ids that the record owns; exact once it has ended */
    const struct kept_finding *findings; /* the newest first */
    const struct note *notes;            /* likewise */
    agui_time response_at;               /* 0 before the response's head */
    agui_time ended_at;                  /* 0 while it is open */
    char *capture;                       /* the file, or NULL */
    enum capture_result capture_result;
    uint16_t status;
    uint16_t features; /* once it has ended, a bit for each that it exercised */
    uint16_t uninferable_features;
};

enum { MAX_FEATURES = 16, MEMO_ALIGNMENT = 8 };

struct record {
    struct timeline timeline;
    agui_time quiet_since; /* the last event or the request's end, moved on by any proxy delay */
    struct transcriber *transcriber; /* NULL unless a capture may come of it */
    const agui_validator *validator; /* borrowed, and NULL once the sinks have been closed */
    uint32_t thread_slot;            /* numbers the OS thread that has it, for counters */
    uint32_t detail_bytes;
    struct record_state state;

    /* These do not change after record_begin(). The texts are printable ASCII. */
    const char *request_id;
    const char *method;
    const char *path;
    agui_time started_at;

    /* These are set under the lock when the request goes to the agent, if it has a trace. */
    const char *trace_id; /* 32 hex digits, or NULL */
    const struct trace_context *trace;

    char *error;          /* of the transport, or NULL; not to be read before it has ended */
    const char *settings; /* that it is judged by, as JSON; borrowed for as long as `validator` */

    struct records *records;
    char *names;                             /* holds the three texts above */
    struct recent_payloads *recent_payloads; /* of payloads.c, while it is open; or NULL */
    uint32_t payload_bytes;
    uint32_t revision; /* rises when `state` is published; under the lock */
    uint16_t finding_count;
    _Atomic uint16_t holders;
    uint8_t next_taker; /* the sink that sinks_give_back() goes on with */
    _Alignas(MEMO_ALIGNMENT) char memos[];
};

/* The caller holds it. NULL when out of memory. */
struct record *record_new(struct records *records);
/* The last to release a record frees it. For any thread. */
void record_hold(struct record *record);
void record_release(struct record *record);
/* About what it takes of memory. For the thread that has it, after the end. */
size_t record_bytes(const struct record *record);

/* The rest is for the thread that has the record, and copies its arguments. */

/* `request_id` is NULL if the client sent none. */
void record_begin(struct record *record, const char *method, const char *target,
                  const char *request_id, agui_time now);
/* Once, with the fields of the request's head. */
void record_join_trace(struct record *record, const struct fields *request);
/* `route` is borrowed. */
void record_set_route(struct record *record, const char *route, size_t label);
/* Brings `state.summary` up to date with the validator's. */
void record_update(struct record *record);
/* For every step, before it is judged. */
static inline void record_note_delay(struct record *record, agui_time proxy_delay) {
    record->quiet_since += proxy_delay;
    if (record->transcriber) {
        record->transcriber->proxy_delay += proxy_delay;
    }
}
/* After it has been judged. */
void record_add_step(struct record *record, const struct step *step);
/* Keeps the first. This alone may be called while another thread has the record. */
void record_note_error(struct record *record, const char *text);
void record_end(struct record *record, const agui_summary *summary, int status, agui_time now);
/* Takes `file`, which is NULL or from malloc(). */
void record_note_capture(struct record *record, enum capture_result result, char *file);
void record_drop_transcript(struct record *record);

/* Appends the start of a peer's text and a NUL, with %XX for each byte outside printable ASCII. */
void append_printable(struct buffer *out, struct slice text, size_t max_bytes);
