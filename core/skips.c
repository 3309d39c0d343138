#include "core/skips.h"

#include "core/rules/rules.h"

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
};

static const enum rule id_rules[] = {
    RULE_AGUI006,  RULE_AGUI007,  RULE_AGUI101,  RULE_AGUI102,  RULE_AGUI103,  RULE_AGUI104,
    RULE_AGUI105,  RULE_AGUI106,  RULE_AGUI201,  RULE_AGUI202,  RULE_AGUI203,  RULE_AGUI204,
    RULE_AGUI205,  RULE_AGUI206,  RULE_AGUI207,  RULE_AGUI208,  RULE_AGUI401,  RULE_AGUI402,
    RULE_AGUI601,  RULE_AGUI602,  RULE_AGUI603,  RULE_AGUI604,  RULE_AGUI605,  RULE_AGUI606,
    RULE_AGUI1002, RULE_AGUI1003, RULE_AGUI1101, RULE_AGUI1102, RULE_AGUI1103, RULE_AGUI1104,
    RULE_AGUI1105, RULE_AGUI1106, RULE_AGUI1201, RULE_AGUI1202, RULE_AGUI1203, RULE_AGUI1204,
    RULE_AGUI1301, RULE_AGUI1302, RULE_AGUI1401, RULE_AGUI1402, RULE_AGUI1403, RULE_AGUI1601,
    RULE_AGUI1701, RULE_AGUI1702, RULE_AGUI1703, RULE_AGUI1704, RULE_AGUI1804, RULE_AGUI1805,
    RULE_AGUI1806,
};

static const enum rule order_rules[] = {
    RULE_AGUI001, RULE_AGUI002, RULE_AGUI003, RULE_AGUI004, RULE_AGUI005,  RULE_AGUI008,
    RULE_AGUI301, RULE_AGUI305, RULE_AGUI506, RULE_AGUI902, RULE_AGUI1001, RULE_AGUI1509,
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

static enum skip_reason as_told(const agui_validator *v, enum skip_reason reason) {
    return reason == SKIP_NO_MEMORY && v->account.was_refused ? SKIP_MEMORY_BUDGET : reason;
}

void skip_note(agui_validator *v, enum skip_reason reason) {
    reason = as_told(v, reason);
    bool is_new = !(v->skips.noted & 1U << reason);
    v->skips.noted |= 1U << reason;
    if (is_new && v->callbacks->on_skip) {
        v->callbacks->on_skip(v->user, reason, reasons[reason].detail);
    }
}

void skip_rule(agui_validator *v, enum skip_reason reason, enum rule rule) {
    if (!v->skips.rules[rule].skipped) {
        v->skips.rules[rule] = (struct rule_skip){.skipped = true, .reason = as_told(v, reason)};
    }
    skip_note(v, reason);
}

void skip_rule_for_tree(agui_validator *v, enum tree_status status, enum rule rule) {
    static const enum skip_reason reason_for[] = {
        [TREE_TOO_LARGE] = SKIP_STATE_SIZE,
        [TREE_TOO_DEEP] = SKIP_STATE_DEPTH,
        [TREE_TOO_COSTLY] = SKIP_PATCH_WORK,
        [TREE_NO_MEMORY] = SKIP_NO_MEMORY,
    };
    if (status != TREE_OK) {
        skip_rule(v, reason_for[status], rule);
    }
}

static void mute(agui_validator *v, enum skip_reason reason, enum rule rule) {
    skip_rule(v, reason, rule);
    v->skips.rules[rule].muted = true;
}

bool rule_is_a2ui(enum rule rule) {
    return strcmp(catalog_rules[rule].category, "a2ui") == 0;
}

void skip_a2ui_rules(agui_validator *v, enum skip_reason reason) {
    for (enum rule rule = 0; rule < RULE_COUNT && !v->skips.a2ui_lost; rule++) {
        if (rule_is_a2ui(rule)) {
            mute(v, reason, rule);
        }
    }
    v->skips.a2ui_lost = true;
}

void skip_id_rules(agui_validator *v, enum skip_reason reason) {
    skip_a2ui_rules(v, reason);
    v->skips.ids_lost = true;
    for (size_t i = 0; i < COUNT_OF(id_rules); i++) {
        mute(v, reason, id_rules[i]);
    }
}

void skip_order_rules(agui_validator *v, enum skip_reason reason) {
    skip_id_rules(v, reason);
    v->skips.order_lost = true;
    for (size_t i = 0; i < COUNT_OF(order_rules); i++) {
        mute(v, reason, order_rules[i]);
    }
}

void skip_everything(agui_validator *v, enum skip_reason reason) {
    thread_doubt_if_unread(v);
    v->skips.ids_lost = v->skips.a2ui_lost = true;
    v->stage = STAGE_IGNORING;
    v->summary.validated = false;
    v->summary.reason = reasons[as_told(v, reason)].name;
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        mute(v, reason, rule);
    }
}
