/* What the spans of one exchange share, and the ending of one of them. */
#pragma once

#include "core/json/jvalue.h"
#include "proxy/sinks/spans/attributes.h"
#include "proxy/sinks/spans/exporter.h"

/* It borrows all that it points to, and belongs to the thread that has the record. */
struct trace {
    struct exporter *exporter;
    const struct sinks *sinks;
    const struct record *record; /* with a trace and a validator */
    struct account account;      /* for open spans and their events */
    agui_time unix_offset;       /* from the monotonic clock to the wall clock */
};

static inline uint64_t trace_unix_ns(const struct trace *trace, agui_time at) {
    return (uint64_t)(at + trace->unix_offset) * 1000;
}

/* These draw on the account. NULL if it has no room, or out of memory. */
void *trace_allocate(struct trace *trace, size_t bytes);
void trace_free(struct trace *trace, void *block, size_t bytes);

struct span_id trace_new_span_id(const struct trace *trace);
/* Stands for an id of any length. 0 unless it is a string. */
fingerprint trace_key_of(const struct trace *trace, struct jvalue id);

/* The start of a peer's name or id, in valid UTF-8. Empty unless it is a string. */
struct span_label {
    char text[128 + 1];
};

void span_label_set(struct span_label *label, struct jvalue string);

enum { MAX_SPAN_ATTRIBUTES = 24 };

/* It borrows all that it points to. */
struct ended_span {
    struct span_id id;
    const struct span_id *parent; /* NULL for a run */
    const char *operation;        /* these two make its name */
    const char *subject;          /* may be NULL or empty */
    agui_time started_at;
    agui_time ended_at;
    const char *outcome;
    const char *error_type;    /* NULL unless it failed */
    const char *error_message; /* may be NULL */
    Otlp__Event **events;
    size_t event_count;
    uint64_t dropped_events;
};

/* Adds the attributes that all spans have, and gives the span to the exporter. */
void trace_export(const struct trace *trace, const struct ended_span *span,
                  struct attributes *attributes);
