/* The public view of the catalog: rules, event types, and the names of enum values. */
#include "catalog_table.h"
#include "core/base/slice.h"
#include "event_schemas.h"

size_t agui_rule_count(void) {
    return RULE_COUNT;
}

const agui_rule *agui_rule_at(size_t index) {
    return index < RULE_COUNT ? &catalog_rules[index] : NULL;
}

const agui_rule *agui_rule_find(const char *id) {
    for (size_t i = 0; i < RULE_COUNT; i++) {
        if (slice_is_nocase(slice_of(id), catalog_rules[i].id)) {
            return &catalog_rules[i];
        }
    }
    return NULL;
}

const char *agui_severity_name(agui_severity severity) {
    static const char *const names[] = {"off", "info", "warning", "error"};
    return (size_t)severity < COUNT_OF(names) ? names[severity] : NULL;
}

const char *agui_scenario_result_name(agui_scenario_result result) {
    static const char *const names[] = {"passed",  "failed", "warning",
                                        "symptom", "known",  "not exercised"};
    return (size_t)result < COUNT_OF(names) ? names[result] : NULL;
}

const char *agui_blame_name(agui_blame blame) {
    static const char *const names[] = {"agent", "client"};
    return (size_t)blame < COUNT_OF(names) ? names[blame] : NULL;
}

const char *agui_column_name(agui_column column) {
    static const char *const names[] = {"0.x", "undeclared", "1.0"};
    return (size_t)column < COUNT_OF(names) ? names[column] : NULL;
}

static const char *const outcome_names[] = {
    [AGUI_OUTCOME_SUCCESS] = "success",
    [AGUI_OUTCOME_INTERRUPT] = "interrupt",
    [AGUI_OUTCOME_CANCELLED] = "cancelled",
    [AGUI_OUTCOME_RUN_ERROR] = "run_error",
    [AGUI_OUTCOME_TRUNCATED] = "truncated",
    [AGUI_OUTCOME_CLIENT_ABORT] = "client_abort",
    [AGUI_OUTCOME_HTTP_ERROR] = "http_error",
    [AGUI_OUTCOME_UPSTREAM_UNREACHABLE] = "upstream_unreachable",
    [AGUI_OUTCOME_PASSTHROUGH] = "passthrough",
};

const char *agui_outcome_name(agui_outcome outcome) {
    return (size_t)outcome < COUNT_OF(outcome_names) ? outcome_names[outcome] : NULL;
}

size_t agui_event_type_count(void) {
    return EVENT_TYPE_COUNT;
}

const char *agui_event_type_name(size_t type) {
    return type < EVENT_TYPE_COUNT ? event_type_names[type].text : NULL;
}
