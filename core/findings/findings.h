/* Turns a broken check into a finding: severity, holding back, counting and delivery. */
#pragma once

#include "core/findings/subjects.h"
#include "core/findings/text.h"
#include "core/json/pointer.h"

/* Where a finding points, and how firmly it stands. Its pointers are borrowed for the call. */
struct site {
    const struct place *place; /* NULL for the event being judged */
    const char *pointer;
    int64_t related;
    fingerprint subject;
    bool has_subject; /* even if that is none; otherwise it is that of the event */
    bool omits_type;
    bool is_in_request;
    bool awaits_recognition; /* as those that blame the client do */
    bool is_once;
    bool may_vary; /* see once_per_identity() */
    bool info_at_most;
    bool client_ignores;   /* the official client drops this part before it could fail on it */
    bool rests_on_request; /* void, should the run turn out to be replayed history */
};

static inline struct site site_at(const struct place *place, const char *pointer) {
    return (struct site){.place = place, .pointer = pointer, .related = NO_EVENT};
}

/* The event being judged. */
static inline struct site here(const char *pointer) {
    return site_at(NULL, pointer);
}

static inline struct site whole_stream(void) {
    static const struct place no_event = {.index = NO_EVENT};
    return site_at(&no_event, NULL);
}

/* `pointer` starts at the run's input, even if the request wraps that in an envelope. */
static inline struct site in_request(const char *pointer) {
    struct site site = whole_stream();
    site.pointer = pointer;
    site.is_in_request = true;
    return site;
}

static inline struct site once_recognised(struct site site) {
    site.awaits_recognition = true;
    return site;
}

static inline struct site related_to(int64_t index, struct site site) {
    site.related = index;
    return site;
}

static inline struct site about(fingerprint subject, struct site site) {
    site.subject = subject;
    site.has_subject = true;
    return site;
}

/* For a finding about an item, where the type of the event that reveals it would mislead. */
static inline struct site untyped(struct site site) {
    site.omits_type = true;
    return site;
}

/* For what was opened at that index and is open when its run ends. If the stream just stops, the
 * client does not look. */
static inline struct site left_open_since(const struct context *ctx, int64_t index) {
    struct site site = untyped(related_to(index, here(NULL)));
    site.client_ignores = ctx->place.index == NO_EVENT;
    return site;
}

/* For a check that is reported once per exchange. */
static inline struct site once(struct site site) {
    site.is_once = true;
    return site;
}

/* The same, if its subject, event type or pointer may vary. With a baseline, each of those is
 * reported once in a run, or a known finding would hide a new one. */
static inline struct site once_per_identity(struct site site) {
    site.may_vary = true;
    return once(site);
}

static inline struct site resting_on_request(struct site site) {
    site.rests_on_request = true;
    return site;
}

static inline struct site info_if(bool lenient, struct site site) {
    site.info_at_most = lenient;
    return site;
}

void findings_init(struct context *ctx);
void findings_fini(struct context *ctx);

/* Returns whether the check has a severity here. Pass text from a peer through show(). */
bool report(struct context *ctx, enum check check, struct site site, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Whether report() has had the check in this exchange, even if it was off. */
static inline bool was_raised(const struct context *ctx, enum check check) {
    return ctx->findings.raised[check / 8] >> check % 8 & 1;
}

/* Whether the rule has given a warning or an error in this exchange. */
static inline bool has_warned(const struct context *ctx, enum rule rule) {
    return ctx->findings.warned[rule / 8] >> rule % 8 & 1;
}

static inline uint64_t count_findings(const struct context *ctx) {
    return ctx->summary.errors + ctx->summary.warnings + ctx->summary.info;
}

/* True the first time in a run for this rule, event type and key, and under 0.x every time. With a
 * baseline, each subject has its own first time, or a known finding would hide another tool's. */
bool first_in_run_for(struct context *ctx, fingerprint subject, enum rule rule, unsigned type,
                      struct slice key);

static inline bool first_in_run(struct context *ctx, enum rule rule, unsigned type,
                                struct slice key) {
    return first_in_run_for(ctx, 0, rule, type, key);
}

/* Whether first_in_run_for() has had these, with no key. */
bool was_seen_in_run(const struct context *ctx, fingerprint subject, enum rule rule, unsigned type);

/* For a key that tells findings apart only for a baseline, which knows each by itself. */
static inline struct slice with_baseline(const struct context *ctx, struct slice key) {
    return ctx->findings.baseline ? key : NO_SLICE;
}

/* The subject that a finding of this check would have, at the event being judged. */
static inline fingerprint subject_here(struct context *ctx, enum check check) {
    return ctx->findings.find_subject(ctx->findings.finder, check, &ctx->place);
}

/* Keeps the path of a request's target, for the route. */
void findings_note_target(struct context *ctx, const char *target);

/* It borrows from the context and the finding. */
struct identity identity_of(const struct context *ctx, const agui_finding *finding,
                            const struct finding_extras *extras);

/* Begins a new run for first_in_run(), and drops the findings that doubted the last one. */
void findings_begin_run(struct context *ctx);

/* Delivers what was held, and empties the list. */
void findings_release(struct context *ctx, struct held_findings *held);
/* Delivers only the A2UI findings about the request, which hold whatever the response is. */
void findings_release_a2ui(struct context *ctx);
