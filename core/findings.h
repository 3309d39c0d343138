/* Turns a broken check into a finding: severity, holding back, counting and delivery. */
#pragma once

#include "catalog_table.h"
#include "core/base/buffer.h"
#include "core/base/table.h"
#include <agui/validate.h>

#include <sys/queue.h>

#define NO_EVENT ((int64_t)-1)

/* An event's position. `type` must be static if the finding may be held. */
struct place {
    int64_t index;
    int64_t line;
    const char *type;
};

/* Where a finding points, and how firmly it stands. `pointer` is borrowed for the call. */
struct site {
    struct place place;
    const char *pointer;
    int64_t related;
    bool info_at_most;
    bool client_ignores;   /* the official client drops this part before it could fail on it */
    bool rests_on_request; /* void, should the run turn out to be replayed history */
};

static inline struct site site_at(struct place place, const char *pointer) {
    return (struct site){.place = place, .pointer = pointer, .related = NO_EVENT};
}

/* The stream as a whole, or with a pointer the request. */
static inline struct site no_event(const char *pointer) {
    return site_at((struct place){.index = NO_EVENT}, pointer);
}

static inline struct site related_to(int64_t index, struct site site) {
    site.related = index;
    return site;
}

/* For a finding about an item, which the event only brings to light. */
static inline struct site untyped(struct site site) {
    site.place.type = NULL;
    return site;
}

static inline struct site resting_on_request(struct site site) {
    site.rests_on_request = true;
    return site;
}

static inline struct site info_if(bool lenient, struct site site) {
    site.info_at_most = lenient;
    return site;
}

struct held_findings {
    STAILQ_HEAD(, held_finding) list;
    size_t count;
    size_t bytes;
    struct buffer tallies; /* of those that there was no room for, by rule and severity */
};

struct findings {
    uint64_t undelivered[AGUI_SEVERITY_ERROR + 1]; /* by severity: counted past the limit */
    struct held_findings about_request;            /* until the exchange is recognised */
    struct held_findings doubted;                  /* until the run proves to be the last */
    agui_unreported_callback on_unreported;        /* or NULL */
    struct table once;
    size_t once_bytes;
    bool client_broke; /* some finding would have failed the official client */
};

void findings_init(agui_validator *v);
void findings_fini(agui_validator *v);

/* Returns whether the check has a severity here. Pass text from a peer through show(). */
bool report(agui_validator *v, enum check check, struct site site, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* True the first time in a run for this rule, event type and subject. */
bool first_in_run(agui_validator *v, enum rule rule, unsigned type, struct slice subject);

/* Begins a new run for first_in_run(), and drops the findings that doubted the last one. */
void findings_begin_run(agui_validator *v);

void findings_release(agui_validator *v, struct held_findings *held);
