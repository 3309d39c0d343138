/* Collects findings, and passes the verdict on them. */
#include "core/report/contents.h"

#include "core/exchange/exchange.h"

#include <stdio.h>
#include <stdlib.h>

agui_report *agui_report_new(const char *target, size_t max_listed) {
    agui_report *report = calloc(1, sizeof *report);
    char *copy = target ? strdup(target) : NULL;
    if (!report || (target && !copy) || pthread_mutex_init(&report->lock, NULL) != 0) {
        free(report);
        free(copy);
        return NULL;
    }
    report->max_listed = max_listed;
    report->contents.target = copy;
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        report->contents.features[feature] = feature_use_of(feature, 0);
    }
    return report;
}

static void free_notes(struct notes *notes) {
    for (size_t i = 0; i < notes->count; i++) {
        free(notes->texts[i]);
    }
}

void agui_report_free(agui_report *report) {
    if (!report) {
        return;
    }
    struct contents *contents = &report->contents;
    for (struct diagnostic *next, *at = contents->first; at; at = next) {
        next = at->next;
        free(at);
    }
    for (size_t i = 0; i < contents->skipped_count; i++) {
        free(contents->skipped[i].reason);
    }
    for (size_t i = 0; i < contents->scenario_count; i++) {
        free(contents->scenarios[i].name);
        free(contents->scenarios[i].detail);
    }
    free_notes(&contents->unchecked);
    free_notes(&contents->internal_errors);
    json_decref(contents->gone);
    free(contents->target);
    free(contents->root);
    free(report->file);
    pthread_mutex_destroy(&report->lock);
    free(report);
}

static bool list_diagnostic(struct contents *contents, const struct diagnostic *diagnostic) {
    struct diagnostic *copy = diagnostic_copy(*diagnostic);
    if (!copy) {
        contents->lacked_memory = true;
        return false;
    }
    *(contents->last ? &contents->last->next : &contents->first) = copy;
    contents->last = copy;
    contents->listed[copy->finding.severity]++;
    struct group *group = &contents->groups[copy->finding.rule->index];
    group->first = group->first ? group->first : copy;
    return true;
}

void report_add(agui_report *report, const struct diagnostic *diagnostic) {
    const agui_finding *finding = &diagnostic->finding;
    struct contents *contents = &report->contents;
    struct group *group = &contents->groups[finding->rule->index];
    bool is_first = !group->first || (!diagnostic->is_known && group->count == group->known);
    contents->totals[finding->severity]++;
    contents->known[finding->severity] += diagnostic->is_known;
    contents->symptoms_added += finding->rule->is_symptom;
    group->count++;
    group->known += diagnostic->is_known;
    if (finding->event_index >= 0 && group->count_at_events++ < GROUP_SAMPLES) {
        group->first_events[group->count_at_events - 1] = finding->event_index;
    }
    uint64_t *listed = &report->listed_by_rank[diagnostic->is_known][rank_of(finding)];
    if (is_first || *listed < report->max_listed) {
        *listed += list_diagnostic(contents, diagnostic);
    }
}

static void add_under_lock(agui_report *report, struct diagnostic diagnostic) {
    pthread_mutex_lock(&report->lock);
    diagnostic.file = report->file;
    report_add(report, &diagnostic);
    pthread_mutex_unlock(&report->lock);
}

void agui_report_add_finding(agui_report *report, const agui_finding *finding, const char *origin) {
    add_under_lock(report, diagnostic_of(finding, origin));
}

void agui_report_add_current(agui_report *report, const agui_validator *validator,
                             const agui_finding *finding, const char *origin) {
    add_under_lock(report, diagnostic_now(validator, finding, origin));
}

void agui_report_use_baseline(agui_report *report, const agui_baseline *baseline) {
    report->baseline = baseline;
}

void agui_report_set_root(agui_report *report, const char *folder) {
    free(report->contents.root);
    report->contents.root = strdup(folder);
}

void agui_report_begin_file(agui_report *report, const char *path) {
    pthread_mutex_lock(&report->lock);
    free(report->file);
    report->file = strdup(path);
    report->contents.lacked_memory |= !report->file;
    report->contents.files++;
    pthread_mutex_unlock(&report->lock);
}

void report_skip_rule(agui_report *report, const agui_rule *rule, const char *reason) {
    struct contents *contents = &report->contents;
    if (report->is_skipped[rule->index]) {
        return;
    }
    char *copy = strdup(reason);
    contents->lacked_memory |= !copy;
    if (copy) {
        report->is_skipped[rule->index] = true;
        contents->skipped[contents->skipped_count++] = (struct skipped_rule){rule, copy};
    }
}

void report_note(agui_report *report, struct notes *notes, const char *text, const char *origin) {
    const char *file = report->file;
    if (notes->count == MAX_NOTES) {
        notes->omitted++;
    } else if (asprintf(&notes->texts[notes->count], "%s%s%s%s%s", file ? file : "",
                        file ? ": " : "", origin ? origin : "", origin ? ": " : "", text) < 0) {
        notes->omitted++;
        report->contents.lacked_memory = true;
    } else {
        notes->count++;
    }
}

static void visit_skipped(void *report, const agui_rule *rule, const char *reason) {
    report_skip_rule(report, rule, reason);
}

/* Bare A2UI says nothing of AG-UI's features, so it counts only while the report has no events. */
static void add_features(struct contents *contents, const agui_validator *validator) {
    bool is_bare_a2ui = validator->ctx.stage == STAGE_A2UI;
    if (!validator->ctx.summary.events || (is_bare_a2ui && contents->events)) {
        return;
    }
    for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (contents->features[feature] != USE_EXERCISED) {
            contents->features[feature] =
                is_bare_a2ui ? USE_NOT_INFERABLE : feature_use_of(feature, validator->ctx.features);
        }
    }
}

void agui_report_add_validator(agui_report *report, const agui_validator *validator,
                               const char *origin) {
    struct contents *contents = &report->contents;
    pthread_mutex_lock(&report->lock);
    add_features(contents, validator);
    contents->events += validator->ctx.summary.events;
    contents->symptoms_counted += validator->ctx.summary.symptoms;
    for (size_t severity = 0; severity < SEVERITY_COUNT; severity++) {
        contents->totals[severity] += validator->ctx.findings.undelivered[severity];
        contents->known[severity] += validator->ctx.findings.undelivered_known[severity];
    }
    for (enum skip_reason reason = 0; reason < SKIP_REASON_COUNT; reason++) {
        if (validator->ctx.skips.noted & 1U << reason) {
            report_note(report, &contents->unchecked, skip_detail(reason), origin);
        }
    }
    /* Traffic that is not AG-UI has no rules to skip. */
    if (validator->ctx.summary.validated || validator->ctx.source != AGUI_SOURCE_TRAFFIC) {
        agui_validator_skipped(validator, visit_skipped, report);
    }
    pthread_mutex_unlock(&report->lock);
}

void agui_report_add_unchecked(agui_report *report, const char *reason, const char *origin) {
    pthread_mutex_lock(&report->lock);
    report_note(report, &report->contents.unchecked, reason, origin);
    pthread_mutex_unlock(&report->lock);
}

void agui_report_add_scenario(agui_report *report, const char *name, agui_scenario_result result,
                              const char *detail) {
    struct contents *contents = &report->contents;
    struct scenario_row row = {strdup(name), result, detail ? strdup(detail) : NULL};
    pthread_mutex_lock(&report->lock);
    if (row.name && (row.detail || !detail) && agui_scenario_result_name(result) &&
        contents->scenario_count < MAX_SCENARIOS) {
        contents->scenarios[contents->scenario_count++] = row;
    } else {
        report_note(report, &contents->unchecked, "the table of scenarios lacks this one", name);
        free(row.name);
        free(row.detail);
    }
    pthread_mutex_unlock(&report->lock);
}

static void take_snapshot(const agui_report *report, struct contents *snapshot) {
    pthread_mutex_t *lock = (pthread_mutex_t *)&report->lock;
    pthread_mutex_lock(lock);
    *snapshot = report->contents;
    pthread_mutex_unlock(lock);
}

bool agui_report_passes(const agui_report *report, agui_severity fail_on, int64_t max_warnings) {
    if (fail_on == AGUI_SEVERITY_OFF) {
        return true;
    }
    struct contents contents;
    take_snapshot(report, &contents);
    for (size_t i = 0; i < contents.scenario_count; i++) {
        agui_scenario_result result = contents.scenarios[i].result;
        if (result == AGUI_SCENARIO_FAILED ||
            (result == AGUI_SCENARIO_WARNING && fail_on <= AGUI_SEVERITY_WARNING)) {
            return false;
        }
    }
    for (size_t severity = fail_on; severity < SEVERITY_COUNT; severity++) {
        if (new_count(&contents, severity)) {
            return false;
        }
    }
    return max_warnings < 0 ||
           new_count(&contents, AGUI_SEVERITY_WARNING) <= (uint64_t)max_warnings;
}

bool agui_report_is_partial(const agui_report *report) {
    struct contents contents;
    take_snapshot(report, &contents);
    return is_partial(&contents);
}

static void add_gone_entry(void *array, const char *line) {
    *(json_t **)array = array_with(*(json_t **)array, json_loads(line, 0, NULL));
}

/* A new reference that no other thread has. NULL when out of memory. */
static json_t *list_gone(const agui_report *report) {
    if (!report->baseline) {
        return json_deep_copy(report->contents.gone);
    }
    json_t *array = json_array();
    if (!agui_baseline_gone(report->baseline, add_gone_entry, &array)) {
        json_decref(array);
        return NULL;
    }
    return array;
}

char *agui_report_render(const agui_report *report, agui_format format, bool color) {
    static void (*const formats[])(struct writer *, const struct contents *) = {
        [AGUI_FORMAT_TEXT] = write_text,       [AGUI_FORMAT_GROUPED] = write_grouped,
        [AGUI_FORMAT_SUMMARY] = write_summary, [AGUI_FORMAT_JSON] = write_json,
        [AGUI_FORMAT_SARIF] = write_sarif,     [AGUI_FORMAT_JUNIT] = write_junit,
    };
    if ((size_t)format >= COUNT_OF(formats)) {
        return NULL;
    }
    struct contents contents;
    take_snapshot(report, &contents);
    if ((report->baseline || contents.gone) && !(contents.gone = list_gone(report))) {
        return NULL;
    }
    struct notes *errors = &contents.internal_errors;
    if (contents.lacked_memory && errors->count < MAX_NOTES) {
        errors->texts[errors->count++] = "out of memory: the report lists less than it counts";
    }
    struct writer out = writer_new(color);
    formats[format](&out, &contents);
    json_decref(contents.gone);
    return writer_finish(&out);
}

static char *render_diagnostic(struct diagnostic diagnostic, agui_format format, bool color) {
    if (format != AGUI_FORMAT_TEXT && format != AGUI_FORMAT_JSON) {
        return NULL;
    }
    struct writer out = writer_new(color);
    (format == AGUI_FORMAT_TEXT ? write_finding_text : write_finding_json)(&out, &diagnostic);
    return writer_finish(&out);
}

char *agui_finding_render(const agui_finding *finding, const char *origin, agui_format format,
                          bool color) {
    return render_diagnostic(diagnostic_of(finding, origin), format, color);
}

char *agui_validator_render_finding(const agui_validator *validator, const agui_finding *finding,
                                    const char *file, const char *origin, agui_format format,
                                    bool color) {
    struct diagnostic diagnostic = diagnostic_now(validator, finding, origin);
    diagnostic.file = file;
    diagnostic.identity.parts[IDENTITY_ROUTE] = NULL;
    return render_diagnostic(diagnostic, format, color);
}

void agui_string_free(char *string) {
    free(string);
}
