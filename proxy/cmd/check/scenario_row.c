#include "proxy/cmd/check/scenario_row.h"

#include <stdarg.h>
#include <stdio.h>

enum { RULE_ID_BYTES = 32 };

static void mark(struct scenario_row *row, agui_scenario_result result) {
    static const int weights[] = {
        [AGUI_SCENARIO_PASSED] = 0,  [AGUI_SCENARIO_NOT_EXERCISED] = 1, [AGUI_SCENARIO_KNOWN] = 2,
        [AGUI_SCENARIO_SYMPTOM] = 3, [AGUI_SCENARIO_WARNING] = 4,       [AGUI_SCENARIO_FAILED] = 5};
    row->result = weights[result] > weights[row->result] ? result : row->result;
}

void scenario_row_add_finding(struct scenario_row *row, const agui_finding *finding,
                              bool is_known) {
    if (finding->severity == AGUI_SEVERITY_INFO && !finding->rule->is_symptom) {
        return;
    }
    mark(row, is_known                                     ? AGUI_SCENARIO_KNOWN
              : finding->severity == AGUI_SEVERITY_ERROR   ? AGUI_SCENARIO_FAILED
              : finding->severity == AGUI_SEVERITY_WARNING ? AGUI_SCENARIO_WARNING
                                                           : AGUI_SCENARIO_SYMPTOM);
    size_t at = 0;
    while (at < row->rule_count && row->rules[at] != finding->rule) {
        at++;
    }
    if (at == row->rule_count && at < ROW_RULES) {
        row->rules[row->rule_count++] = finding->rule;
    }
}

bool scenario_row_stop(struct scenario_row *row, agui_scenario_result result, const char *format,
                       ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(row->cause, sizeof row->cause, format, arguments);
    va_end(arguments);
    mark(row, result);
    return false;
}

void scenario_row_report(const struct scenario_row *row, const char *name, agui_report *report) {
    char detail[ROW_RULES * RULE_ID_BYTES + ROW_CAUSE_BYTES];
    char *end = detail;
    for (size_t i = 0; i < row->rule_count; i++) {
        end += sprintf(end, "%s%.24s", i ? ", " : "", row->rules[i]->id);
    }
    sprintf(end, "%s%s", row->rule_count && row->cause[0] ? "; " : "", row->cause);
    agui_report_add_scenario(report, name, row->result, detail[0] ? detail : NULL);
}
