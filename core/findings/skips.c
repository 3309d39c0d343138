#include "core/findings/skips.h"

static const struct {
    const char *name;
    const char *detail;
} reasons[SKIP_REASON_COUNT] = {
    [SKIP_EVENT_SIZE] = {"event_size", "an event is larger than max-event-bytes"},
    [SKIP_NESTING] = {"nesting", "JSON is nested deeper than max-nesting"},
    [SKIP_IDS] = {"ids", "the exchange has more ids than max-ids"},
    [SKIP_ARGUMENT_SIZE] = {"argument_size", "tool arguments are larger than max-argument-bytes"},
    [SKIP_STATE_SIZE] = {"state_size", "state and activities need more than max-state-bytes"},
    [SKIP_STATE_DEPTH] = {"state_depth", "state or an activity is deeper than max-state-depth"},
    [SKIP_PATCH_WORK] = {"patch_work", "patches copy or shift more than max-state-bytes allows"},
    [SKIP_REQUEST_SIZE] = {"request_size", "the request is larger than max-request-bytes"},
    [SKIP_EXPANSION] = {"expansion", "a compressed body expands by more than max-expansion"},
    [SKIP_FINDINGS] = {"findings", "the exchange has too many findings to report each"},
    [SKIP_A2UI_SIZE] = {"a2ui_size", "A2UI surfaces need more than max-a2ui-bytes"},
    [SKIP_UNSUPPORTED_ENCODING] = {"unsupported_encoding",
                                   "a Content-Encoding is not gzip, deflate, br or zstd"},
    [SKIP_CORRUPT_ENCODING] = {"corrupt_encoding",
                               "a body does not decode as its Content-Encoding says"},
    [SKIP_NO_MEMORY] = {"out_of_memory", "the validator ran out of memory"},
    [SKIP_MEMORY_BUDGET] = {"memory_budget",
                            "all exchanges together need more than max-validation-bytes"},
    [SKIP_BACKLOG] = {"backlog", "validation fell too far behind the stream"},
    [SKIP_THREAD_ORDER] = {"thread_order",
                           "the exchanges of a thread could not be judged in their order"},
    [SKIP_EARLY_RESPONSE] = {"early_response", "the response began before the request had ended"},
    [SKIP_CONVERSATION_SIZE] = {"conversation_size",
                                "the conversation needs more than max-conversation-bytes allows"},
    [SKIP_A2UI_SCHEMA] = {"a2ui_schema", "an A2UI catalog has a keyword, reference, format or "
                                         "pattern that is not understood"},
    [SKIP_A2UI_WORK] = {"a2ui_work", "an A2UI schema or data model is too deep, too large or too "
                                     "costly to follow"},
};

size_t agui_skip_reason_count(void) {
    return SKIP_REASON_COUNT;
}

const char *agui_skip_reason_name(size_t reason) {
    return reason < SKIP_REASON_COUNT ? reasons[reason].name : NULL;
}

const char *skip_detail(enum skip_reason reason) {
    return reasons[reason].detail;
}

static enum skip_reason precise_reason(const struct context *ctx, enum skip_reason reason) {
    return reason == SKIP_NO_MEMORY && ctx->account.was_refused ? SKIP_MEMORY_BUDGET : reason;
}

void skip_note(struct context *ctx, enum skip_reason reason) {
    reason = precise_reason(ctx, reason);
    bool is_new = !(ctx->skips.noted & 1U << reason);
    ctx->skips.noted |= 1U << reason;
    if (is_new && ctx->callbacks->on_skip) {
        ctx->callbacks->on_skip(ctx->user, reason, reasons[reason].detail);
    }
}

static void list_rule(struct context *ctx, enum skip_reason reason, enum rule rule) {
    if (!ctx->skips.reasons[rule]) {
        ctx->skips.reasons[rule] = precise_reason(ctx, reason) + 1;
    }
}

void skip_rule(struct context *ctx, enum skip_reason reason, enum rule rule) {
    list_rule(ctx, reason, rule);
    skip_note(ctx, reason);
}

enum skip_reason skip_reason_for_tree(enum tree_status status) {
    return status == TREE_TOO_LARGE    ? SKIP_STATE_SIZE
           : status == TREE_TOO_DEEP   ? SKIP_STATE_DEPTH
           : status == TREE_TOO_COSTLY ? SKIP_PATCH_WORK
                                       : SKIP_NO_MEMORY;
}

void skip_rule_for_tree(struct context *ctx, enum tree_status status, enum rule rule) {
    if (status != TREE_OK) {
        skip_rule(ctx, skip_reason_for_tree(status), rule);
    }
}

void skip_silently(struct context *ctx, enum skip_reason reason, unsigned needs) {
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        if ((catalog_inputs[rule].needs | catalog_inputs[rule].uses) & needs) {
            list_rule(ctx, reason, rule);
        }
    }
}

void skip_part_of(struct context *ctx, enum skip_reason reason, unsigned needs) {
    skip_silently(ctx, reason, needs);
    skip_note(ctx, reason);
}

void skip_event(struct context *ctx, enum skip_reason reason, enum event_type type) {
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        if (catalog_inputs[rule].events & (type ? EVENT_BIT(type) : ANY_EVENT)) {
            list_rule(ctx, reason, rule);
        }
    }
    skip_note(ctx, reason);
}

void skip_from_here(struct context *ctx, enum skip_reason reason, unsigned needs) {
    /* Ids count within their run, and surfaces and the conversation are built from items. */
    needs |= needs & NEED_RUN_ORDER ? NEED_IDS : 0;
    needs |= needs & NEED_IDS ? NEED_SURFACES | NEED_CONVERSATION : 0;
    ctx->skips.lost |= needs;
    skip_part_of(ctx, reason, needs);
}

void skip_everything(struct context *ctx, enum skip_reason reason) {
    ctx->stage = STAGE_IGNORING;
    ctx->summary.validated = false;
    ctx->summary.reason = reasons[precise_reason(ctx, reason)].name;
    skip_from_here(ctx, reason, NEED_BODY | NEED_IDS);
}
