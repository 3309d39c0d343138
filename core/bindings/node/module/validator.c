/* The parts of agui/validate.h that JavaScript cannot call as they are, as they take callbacks,
 * structs or pointers to fill. Findings and reports cross as JSON. */
#include "linkage.h"

#include <agui/validate.h>

#include <string.h>

enum { PROBLEM_BYTES = 512 };

/* `json` dies on return, and is NULL when out of memory. */
void IMPORT(js_take_finding)(const char *json);

/* Why the latest call failed. */
static char problem[PROBLEM_BYTES];

const char *EXPORT(last_problem)(void) {
    return problem;
}

bool EXPORT(set_limit)(agui_config *config, const char *name, double value) {
    size_t limit = 0;
    while (agui_limit_at(limit) && strcmp(agui_limit_at(limit)->name, name) != 0) {
        limit++;
    }
    return value >= 0 && value <= SIZE_MAX &&
           agui_config_set_limit(config, (agui_limit)limit, (size_t)value);
}

bool EXPORT(add_a2ui_catalog)(agui_config *config, const void *json, size_t size) {
    return agui_config_add_a2ui_catalog(config, json, size, problem, sizeof problem);
}

static void on_finding(void *user, const agui_finding *finding) {
    (void)user;
    char *json = agui_finding_render(finding, NULL, AGUI_FORMAT_JSON, false);
    js_take_finding(json);
    agui_string_free(json);
}

agui_validator *EXPORT(start_validator)(agui_config *config, agui_source source,
                                        const unsigned char *hash_key) {
    static const agui_callbacks callbacks = {.on_finding = on_finding};
    agui_config_set_hash_key(config, hash_key);
    return agui_validator_new(config, source, &callbacks, NULL);
}

/* An int64_t would cost a BigInt for each event. */
void EXPORT(feed_event)(agui_validator *validator, const void *json, size_t size, double line) {
    agui_validator_feed_event(validator, json, size, (int64_t)line);
}

/* The JSON report, less the findings that were delivered. */
char *EXPORT(describe_validator)(const agui_validator *validator) {
    agui_report *report = agui_report_new(NULL, 0);
    if (!report) {
        return NULL;
    }
    agui_report_add_validator(report, validator, NULL);
    char *json = agui_report_render(report, AGUI_FORMAT_JSON, false);
    agui_report_free(report);
    return json;
}

agui_report *EXPORT(read_report)(const void *json, size_t size) {
    const char *cause = NULL;
    agui_report *report = agui_report_from_json(json, size, &cause);
    if (!report) {
        strlcpy(problem, cause, sizeof problem);
    }
    return report;
}
