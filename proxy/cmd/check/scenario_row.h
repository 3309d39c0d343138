/* What one scenario comes to: the worst thing that happened in it. */
#pragma once

#include <agui/validate.h>

enum { ROW_RULES = 8, ROW_CAUSE_BYTES = 600 };

/* Zeroed, it has passed. */
struct scenario_row {
    agui_scenario_result result;
    const agui_rule *rules[ROW_RULES]; /* the first that marked it */
    size_t rule_count;
    char cause[ROW_CAUSE_BYTES]; /* of its early end */
};

/* A mere note leaves no mark. */
void scenario_row_add_finding(struct scenario_row *row, const agui_finding *finding, bool is_known);

/* Says why the scenario ends here, and returns false. */
__attribute__((format(printf, 3, 4))) bool
scenario_row_stop(struct scenario_row *row, agui_scenario_result result, const char *format, ...);

void scenario_row_report(const struct scenario_row *row, const char *name, agui_report *report);
