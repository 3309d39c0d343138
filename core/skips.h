/* What a limit of ours kept the validator from judging. It never guesses instead. */
#pragma once

#include "catalog_table.h"
#include "core/json/tree.h"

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
    SKIP_REASON_COUNT
};

struct rule_skip {
    bool skipped;
    bool muted;     /* for the rest of the exchange */
    uint8_t reason; /* enum skip_reason */
};

struct skips {
    unsigned noted; /* a bit per reason */
    bool ids_lost;
    bool order_lost;
    bool a2ui_lost;
    struct rule_skip rules[RULE_COUNT];
};

/* Tells the caller, once per reason. Each function below does that too. */
void skip_note(agui_validator *v, enum skip_reason reason);

/* The rule missed something, and goes on. */
void skip_rule(agui_validator *v, enum skip_reason reason, enum rule rule);

/* The same, for a tree that could not be built or patched. Does nothing for TREE_OK. */
void skip_rule_for_tree(agui_validator *v, enum tree_status status, enum rule rule);

bool rule_is_a2ui(enum rule rule);

/* We no longer know what the surfaces hold: the A2UI rules stop. */
void skip_a2ui_rules(agui_validator *v, enum skip_reason reason);

/* We no longer know which ids exist or are open: the rules that rest on that stop. */
void skip_id_rules(agui_validator *v, enum skip_reason reason);

/* Nor do we know whether a run is open. */
void skip_order_rules(agui_validator *v, enum skip_reason reason);

/* Ends validation: the exchange counts as not validated. */
void skip_everything(agui_validator *v, enum skip_reason reason);

const char *skip_detail(enum skip_reason reason);
