/* What every rule is given: where the stream stands, the limits, and the memory account. It also
 * holds the state behind findings.h and skips.h. The validator owns it, and it outlives all rules.
 */
#pragma once

#include "core/base/queue.h"
#include "core/base/table.h"
#include "core/baseline/baseline.h"
#include "core/catalog/config.h"
#include "core/json/tree.h"

#define NO_EVENT ((int64_t)-1)

/* How far the exchange has been recognised. */
enum stage {
    STAGE_REQUEST,    /* no response head yet, or one that waits for the request's end */
    STAGE_UNDECIDED,  /* the first payload will tell what this is */
    STAGE_ERROR_BODY, /* only looking whether an error response holds events */
    STAGE_EVENTS,
    STAGE_A2UI, /* bare A2UI messages, to which no AG-UI rule applies */
    STAGE_IGNORING,
};

/* An event's position. `type` must be static if the finding may be held. */
struct place {
    int64_t index;
    int64_t line;
    const char *type;
};

struct moment {
    agui_time at;
    agui_time proxy_delay; /* the total so far of the time in which the caller could not read */
};

/* What a side's protocolVersion means for the findings that blame it. */
struct version {
    agui_column profile;
    bool declared;
    bool is_unsupported; /* newer or unreadable, so what we do not know may be legal */
};

/* By how many of threadId, runId and messages it has: under two, some, or all and well typed. */
enum request_kind { REQUEST_UNKNOWN, REQUEST_RUN_LIKE, REQUEST_RUN };

/* Findings that wait until it is clear whether they apply. */
struct held_findings {
    STAILQ_HEAD(, held_finding) list;
    size_t count;
    size_t bytes;
    struct held_finding *last_single; /* those after it are tallies, by rule and severity */
};

/* What an agui_finding has no room for. */
struct finding_extras {
    enum check check;
    fingerprint subject;          /* see subjects.h */
    struct baseline_entry *entry; /* NULL with no baseline, and at its limit */
};

static inline bool is_known(const struct finding_extras *extras) {
    return extras->entry && extras->entry->is_listed;
}

/* Where the request went. */
struct route_names {
    const char *given;   /* borrowed, or NULL */
    struct pointer path; /* empty if there is none */
    bool is_settled;     /* the path has lost its ids, which waits for the first finding */
};

struct findings {
    uint64_t undelivered[AGUI_SEVERITY_ERROR + 1];       /* by severity: counted past the limit */
    uint64_t undelivered_known[AGUI_SEVERITY_ERROR + 1]; /* among those */
    struct held_findings about_request;                  /* until the exchange is recognised */
    struct held_findings doubted;                        /* until the run proves to be the last */
    agui_unreported_callback on_unreported;              /* or NULL */
    struct table seen_in_run;                            /* see first_in_run() */
    size_t seen_bytes;
    uint8_t raised[CHECK_COUNT / 8 + 1]; /* a bit per check; see was_raised() */
    uint8_t warned[RULE_COUNT / 8 + 1];  /* a bit per rule that has given a warning or an error */
    bool client_stopped; /* the stream has failed the official client, whatever the severities */
    int64_t stopped_at;  /* the event that did so, or NO_EVENT if it was the stream as a whole */
    int64_t misspelt_at; /* the latest event whose type the client does not know as the rules do */
    /* Hears of each finding that the caller does, if the conversation's text is kept; or NULL. */
    void (*on_delivered)(void *listener, const agui_finding *finding);
    void *listener;
    bool client_broke;             /* some finding would have failed the official client */
    struct finding_extras current; /* of the finding that is being delivered */
    agui_baseline *baseline;       /* borrowed, or NULL */
    struct route_names route;
    struct table subjects;
    size_t subject_bytes;
    uint64_t tool_sets; /* begun so far */
    /* Gives the subject of a finding at this place, if its rule has named none. */
    fingerprint (*find_subject)(void *finder, enum check check, const struct place *place);
    void *finder;
};

struct skips {
    unsigned noted;              /* a bit per reason that the caller has been told */
    unsigned lost;               /* the needs, of enum need, that are gone for good */
    uint8_t reasons[RULE_COUNT]; /* for a rule that missed something, its first reason plus 1 */
};

struct context {
    const agui_config *config;
    const agui_callbacks *callbacks;
    void (*on_run)(void *user); /* or NULL */
    void *user;
    agui_source source;
    enum stage stage;
    struct place place; /* of the event being judged */
    struct moment now;
    uint64_t run_serial;     /* of the current run, from 1 */
    int64_t payload_lost_at; /* the event count when a payload last failed to be an event, or 0 */
    bool run_may_be_history; /* it is not the run that the request asked for */
    unsigned features;       /* a bit per enum feature that the stream has used */
    struct version version;  /* the agent's */
    struct version request_version;
    const char *request_prefix; /* of pointers into the request */
    agui_summary summary;
    enum request_kind request_kind;
    struct skips skips;
    struct hash_key hash_key;
    struct buffer scratch; /* see text_of() */
    struct account account;
    struct tree_budget trees;
    struct findings findings;
};

static inline size_t limit_of(const struct context *ctx, agui_limit limit) {
    return ctx->config->limits[limit];
}

/* The 0.x profile gives ag-ui-validate's findings. So it judges each run by itself, reports a fault
 * each time, and passes over a faulty event where the other profiles recover from it. */
static inline bool is_0x(const struct context *ctx) {
    return ctx->config->profile == PROFILE_0X;
}

/* For text whose size some limit has bounded already. */
static inline struct buffer scratch_buffer(struct context *ctx) {
    return buffer_on_account(&ctx->account, SIZE_MAX);
}

/* Whether the stream is judged against the request. A replay is not, as it starts from nothing. */
static inline bool request_informs(const struct context *ctx) {
    return ctx->request_kind != REQUEST_UNKNOWN && !ctx->summary.replay;
}
