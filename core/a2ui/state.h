/* What is remembered of an exchange's A2UI. max-a2ui-bytes bounds each of three parts: the schemas,
 * the data models, and all the rest. */
#pragma once

#include "core/a2ui/a2ui.h"
#include "core/a2ui/schemas.h"

enum surface_state { SURFACE_UNSEEN, SURFACE_LIVE, SURFACE_DELETED };

/* One that the request declares, or that the operator supplies. What its references mean depends
 * on the dialect that it is used in. */
struct client_catalog {
    struct entry entry;
    struct schema_document documents[DIALECT_COUNT];
};

/* Zeroed, it is custom or unknown. */
struct catalog {
    const struct official_catalog *official;
    struct client_catalog *client; /* where both are known, this one counts */
};

/* What history, or an earlier list of messages, last said of a surface id. */
struct surface_memory {
    struct entry entry;
    enum surface_state state;
    struct catalog catalog;
    uint64_t sole_source;  /* the one list that has spoken of it; 0 if there were others */
    uint64_t last_attempt; /* the latest render_a2ui call for it */
    int64_t partial_at;    /* the tool result that last created it, if that had a part to skip */
};

/* One render_a2ui call. Its findings wait for the end of the run, since a retry may follow. */
struct render_attempt {
    STAILQ_ENTRY(render_attempt) link;
    SLIST_ENTRY(render_attempt) unretried_link;
    struct render_attempt **holder; /* in the call, which points here while the attempt lives */
    uint64_t serial;
    int64_t started_at;
    bool retried;
    const struct surface_memory *surface; /* NULL until the arguments name one */
    STAILQ_HEAD(, held_fault) faults;
};

/* What is dropped when a run ends. */
struct a2ui_run {
    struct table reported;
    STAILQ_HEAD(, render_attempt) attempts;
    SLIST_HEAD(, render_attempt) unretried; /* the latest first */
    STAILQ_HEAD(, surface_activity) activities;
    size_t bytes;
};

struct a2ui {
    struct context *ctx;
    size_t used_bytes;
    uint64_t serials;
    int64_t judged_from; /* what earlier events carried is history */
    bool missed_a_list;
    bool missed_the_request;
    bool answers_client_message; /* the request was nothing else */
    bool may_have_earlier_turns;
    int64_t patch_credit_bytes; /* bounds the work of applying patched lists; see activities.c */
    struct table surfaces;      /* of struct surface_memory */
    struct table activities;
    struct table catalogs;   /* of struct client_catalog */
    struct catalog declared; /* by the request's context */
    char *declared_text;
    size_t bytes; /* of all the above */
    struct schemas schemas;
    struct tree_budget data_budget;
    int64_t locating_credit_bytes; /* see a2ui_locate() */
    struct a2ui_run run;
    struct message_list *bare;
    struct message_list *ended_bare; /* kept to be drawn */
};

/* Whether A2UI is judged at all: the profile has it, and no limit has been passed. */
static inline bool a2ui_applies(const struct context *ctx) {
    return !is_lost(ctx, NEED_SURFACES) &&
           (ctx->config->profile != PROFILE_0X || ctx->stage == STAGE_A2UI);
}

/* Makes the state if there is none. NULL unless A2UI applies. */
struct a2ui *a2ui_get(struct a2ui_rules *rules);

void a2ui_begin_run(struct a2ui *a2ui);

/* A `tally` counts the bytes of things that are freed together, so that they can be refunded at
 * once. A function below that fails has stopped the A2UI rules and listed them as skipped. */
void a2ui_refund(struct a2ui *a2ui, size_t *tally, size_t bytes);
/* Zeroed. */
void *a2ui_allocate(struct a2ui *a2ui, size_t *tally, size_t bytes);
bool a2ui_append(struct a2ui *a2ui, size_t *tally, struct buffer *buffer, struct slice bytes);
/* Finds the record, or adds a zeroed one. */
void *a2ui_record(struct a2ui *a2ui, size_t *tally, struct table *table, struct entry probe,
                  size_t record_size);

/* Surfaces and components have the same hash in every list, by which repeats are known. */
static inline struct entry probe_of(const struct a2ui *a2ui, struct slice id) {
    return table_probe(&a2ui->ctx->hash_key, 0, id);
}

static inline bool lies_in(struct jvalue value, struct jvalue whole) {
    return (uintptr_t)value.start - (uintptr_t)whole.start < whole.size;
}

static inline bool mentions(struct jvalue value, struct slice word) {
    return slice_contains(jvalue_source(value), word);
}

/* Lists as skipped whatever the checker could not judge, and clears its doubts. Until then, after
 * a limit, no fault is reported: it could rest on something that was not found. */
void a2ui_settle_doubts(struct a2ui *a2ui);
/* A data model is not known, or was not searched, because of a limit. */
void a2ui_skip_data(struct a2ui *a2ui, enum tree_status status);

/* The pointer from `whole` to a value in it. Finding it scans the text before that value, which the
 * peer's bytes must have paid for. If they have not, the pointer is empty. */
struct pointer a2ui_locate(struct a2ui *a2ui, struct jvalue whole, struct jvalue value);
enum { FREE_LOCATING_BYTES = 16 << 20, LOCATING_PER_BYTE = 64 };

/* The JSON inside a string, which may live in `storage`. Absent if there is none. */
struct jvalue a2ui_parse_string(struct a2ui_rules *rules, struct jvalue string,
                                struct buffer *storage);

struct surface_memory *memory_get(struct a2ui *a2ui, const struct entry *id);
/* `source` is the serial of the list that says so, or 0. */
struct surface_memory *memory_set(struct a2ui *a2ui, const struct entry *id,
                                  enum surface_state state, uint64_t source);
