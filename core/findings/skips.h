/* What a limit kept the validator from judging: it never guesses instead. The catalog says what
 * each rule needs, so a caller names what was lost, and not the rules. */
#pragma once

#include "core/findings/context.h"

enum skip_reason {
    SKIP_EVENT_SIZE,
    SKIP_NESTING,
    SKIP_IDS,
    SKIP_ARGUMENT_SIZE,
    SKIP_STATE_SIZE,
    SKIP_STATE_DEPTH,
    SKIP_PATCH_WORK,
    SKIP_REQUEST_SIZE,
    SKIP_EXPANSION,
    SKIP_FINDINGS,
    SKIP_A2UI_SIZE,
    SKIP_UNSUPPORTED_ENCODING,
    SKIP_CORRUPT_ENCODING,
    SKIP_NO_MEMORY, /* told as SKIP_MEMORY_BUDGET once the budget has refused something */
    SKIP_MEMORY_BUDGET,
    SKIP_BACKLOG,
    SKIP_THREAD_ORDER,
    SKIP_EARLY_RESPONSE,
    SKIP_CONVERSATION_SIZE,
    SKIP_A2UI_SCHEMA,
    SKIP_A2UI_WORK,
    SKIP_REASON_COUNT
};

/* Tells the caller, once per reason. So does each function below but skip_silently(). */
void skip_note(struct context *ctx, enum skip_reason reason);

/* These list rules as skipped because they missed something. The rules go on. */
void skip_rule(struct context *ctx, enum skip_reason reason, enum rule rule);
/* For a tree that could not be built or patched. Does nothing for TREE_OK. */
void skip_rule_for_tree(struct context *ctx, enum tree_status status, enum rule rule);
/* The rules that need or use any of `needs`. */
void skip_part_of(struct context *ctx, enum skip_reason reason, unsigned needs);
/* The same, where the exchange may not be AG-UI at all, and so is worth no line in a log. */
void skip_silently(struct context *ctx, enum skip_reason reason, unsigned needs);
/* The rules that read events of this type. An unknown one may have been any. */
void skip_event(struct context *ctx, enum skip_reason reason, enum event_type type);

/* `needs` are gone for good: as skip_part_of(), and the rules that need them stop. */
void skip_from_here(struct context *ctx, enum skip_reason reason, unsigned needs);
/* Ends validation: the exchange counts as not validated. */
void skip_everything(struct context *ctx, enum skip_reason reason);

static inline bool is_lost(const struct context *ctx, unsigned needs) {
    return ctx->skips.lost & needs;
}

static inline bool rule_is_stopped(const struct context *ctx, enum rule rule) {
    return is_lost(ctx, catalog_inputs[rule].needs);
}

enum skip_reason skip_reason_for_tree(enum tree_status status);
const char *skip_detail(enum skip_reason reason);
