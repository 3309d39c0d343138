/* What a report holds, and its formats. */
#pragma once

#include "catalog_table.h"
#include "core/catalog/feature_matrix.h"
#include "core/json/build.h"
#include "core/report/diagnostic.h"
#include "core/report/writer.h"

#include <pthread.h>

#define TOOL_NAME "agui-proxy"

enum { SEVERITY_COUNT = AGUI_SEVERITY_ERROR + 1, GROUP_SAMPLES = 3 };
enum { MAX_NOTES = 200, MAX_SCENARIOS = 200 };

/* Findings are ranked by severity, and within one a symptom comes above the rest. */
enum { RANK_COUNT = 2 * SEVERITY_COUNT };

static inline int rank_of(const agui_finding *finding) {
    return 2 * (int)finding->severity + finding->rule->is_symptom;
}

/* How loudly a finding is shown. A symptom is never a mere note, whatever its severity. */
static inline agui_severity loudness_of(const agui_rule *rule, agui_severity severity) {
    return rule->is_symptom && severity == AGUI_SEVERITY_INFO ? AGUI_SEVERITY_WARNING : severity;
}

static inline agui_severity highest_severity(const agui_rule *rule, agui_column profile) {
    agui_severity highest = AGUI_SEVERITY_OFF;
    for (size_t i = 0; i < rule->check_count; i++) {
        agui_severity severity = rule->checks[i]->severity[profile];
        highest = severity > highest ? severity : highest;
    }
    return highest;
}

/* The findings of one rule, listed or not. */
struct group {
    const struct diagnostic *first; /* NULL until the rule fires */
    uint64_t count;
    uint64_t known;
    uint64_t count_at_events;
    int64_t first_events[GROUP_SAMPLES];
};

struct notes {
    char *texts[MAX_NOTES];
    size_t count;
    uint64_t omitted;
};

struct skipped_rule {
    const agui_rule *rule;
    char *reason;
};

struct scenario_row {
    char *name;
    agui_scenario_result result;
    char *detail; /* or NULL */
};

/* Nothing that it points at changes or is freed before the report is, but for the `next` of the
 * last diagnostic. So a copy, made under the lock, can be rendered without the lock. */
struct contents {
    char *target; /* as given, so not always UTF-8; or NULL */
    char *root;   /* see agui_report_set_root(); or NULL */
    struct diagnostic *first;
    struct diagnostic *last;
    uint64_t listed[SEVERITY_COUNT];
    uint64_t totals[SEVERITY_COUNT];
    uint64_t known[SEVERITY_COUNT]; /* among the totals */
    json_t *gone;                   /* an array of the baseline's entries; NULL with no baseline */
    uint64_t files;                 /* 0 unless findings name theirs */
    uint64_t symptoms_added;
    uint64_t symptoms_counted; /* by finished validators, with those that they did not deliver */
    uint64_t events;
    struct group groups[RULE_COUNT];
    enum feature_use features[FEATURE_COUNT];
    struct skipped_rule skipped[RULE_COUNT];
    size_t skipped_count;
    struct scenario_row scenarios[MAX_SCENARIOS];
    size_t scenario_count;
    struct notes unchecked;
    struct notes internal_errors;
    bool lacked_memory;
};

struct agui_report {
    pthread_mutex_t lock;
    size_t max_listed;
    uint64_t listed_by_rank[2][RANK_COUNT]; /* new, then known */
    const agui_baseline *baseline;          /* borrowed, or NULL */
    char *file;                             /* that findings now belong to, or NULL */
    bool is_skipped[RULE_COUNT];
    struct contents contents;
};

static inline const struct diagnostic *diagnostic_after(const struct contents *contents,
                                                        const struct diagnostic *diagnostic) {
    return diagnostic == contents->last ? NULL : diagnostic->next;
}

static inline uint64_t sum_of_severities(const uint64_t counts[SEVERITY_COUNT]) {
    return counts[AGUI_SEVERITY_ERROR] + counts[AGUI_SEVERITY_WARNING] + counts[AGUI_SEVERITY_INFO];
}

static inline uint64_t new_count(const struct contents *contents, agui_severity severity) {
    return contents->totals[severity] - contents->known[severity];
}

static inline uint64_t unlisted_count(const struct contents *contents) {
    return sum_of_severities(contents->totals) - sum_of_severities(contents->listed);
}

/* An open exchange has not been counted yet, and past max-findings a symptom is not added. */
static inline uint64_t symptom_count(const struct contents *contents) {
    return contents->symptoms_added > contents->symptoms_counted ? contents->symptoms_added
                                                                 : contents->symptoms_counted;
}

/* See agui_report_is_partial(). A scenario that fails with no error has stopped short. */
static inline bool is_partial(const struct contents *contents) {
    bool has_failed = false;
    for (size_t i = 0; i < contents->scenario_count; i++) {
        has_failed |= contents->scenarios[i].result == AGUI_SCENARIO_FAILED;
    }
    return !contents->events || contents->unchecked.count || contents->unchecked.omitted ||
           (has_failed && !contents->totals[AGUI_SEVERITY_ERROR]);
}

/* These three expect the caller to hold the lock, or to be alone with the report. */
void report_add(agui_report *report, const struct diagnostic *diagnostic);
void report_skip_rule(agui_report *report, const agui_rule *rule, const char *reason);
void report_note(agui_report *report, struct notes *notes, const char *text, const char *origin);

void write_finding_text(struct writer *out, const struct diagnostic *diagnostic);
void write_finding_json(struct writer *out, const struct diagnostic *diagnostic);

void write_text(struct writer *out, const struct contents *contents);
void write_grouped(struct writer *out, const struct contents *contents);
void write_summary(struct writer *out, const struct contents *contents);
void write_json(struct writer *out, const struct contents *contents);
void write_sarif(struct writer *out, const struct contents *contents);
void write_junit(struct writer *out, const struct contents *contents);

/* Writes one item of a report's list of findings, as put_json() would. */
typedef void diagnostic_writer(struct writer *out, const struct contents *contents,
                               const struct diagnostic *diagnostic, void *state);

/* Steals `document` and writes it, with the listed findings in the empty array that `opening`
 * begins. They are written one by one, as a tree takes several times the room of its text. */
void put_json_with_findings(struct writer *out, json_t *document, const char *opening,
                            const struct contents *contents, diagnostic_writer *write, void *state);

/* The report's `summary`, as a new reference. */
json_t *totals_to_json(const struct contents *contents);
/* Steals `object`, and returns it with `baseline` and `scenarios` if the report has those. */
json_t *with_baseline_and_scenarios(json_t *object, const struct contents *contents);
