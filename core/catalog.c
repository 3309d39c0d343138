/* The public view of the rule catalog. */
#include "catalog_table.h"
#include "core/base/slice.h"
#include <agui/validate.h>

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
    static const char *const names[] = {
        [AGUI_SEVERITY_OFF] = "off",
        [AGUI_SEVERITY_INFO] = "info",
        [AGUI_SEVERITY_WARNING] = "warning",
        [AGUI_SEVERITY_ERROR] = "error",
    };
    return (size_t)severity < COUNT_OF(names) ? names[severity] : NULL;
}

const char *agui_blame_name(agui_blame blame) {
    static const char *const names[] = {
        [AGUI_BLAME_AGENT] = "agent",
        [AGUI_BLAME_CLIENT] = "client",
    };
    return (size_t)blame < COUNT_OF(names) ? names[blame] : NULL;
}

const char *agui_column_name(agui_column column) {
    static const char *const names[] = {
        [AGUI_COLUMN_0X] = "0.x",
        [AGUI_COLUMN_UNDECLARED] = "undeclared",
        [AGUI_COLUMN_1_0] = "1.0",
    };
    return (size_t)column < COUNT_OF(names) ? names[column] : NULL;
}
