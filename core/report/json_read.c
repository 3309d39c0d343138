/* Rebuilds a report from its JSON. Our own keys are optional, and unknown ones are ignored.
 * Each step returns the cause of its failure, or NULL. */
#include "core/report/contents.h"

static const char no_memory[] = "out of memory";

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static int64_t count_at(const json_t *object, const char *key, int64_t otherwise) {
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) && json_integer_value(value) >= 0 ? json_integer_value(value)
                                                                    : otherwise;
}

static bool says(const json_t *object, const char *key, const char *word) {
    return slice_is(slice_of(text_at(object, key)), word);
}

static const agui_rule *rule_of(const json_t *object) {
    return text_at(object, "rule") ? agui_rule_find(text_at(object, "rule")) : NULL;
}

static const char *read_diagnostic(agui_report *report, const json_t *object) {
    agui_finding finding = {
        .rule = rule_of(object),
        .message = text_at(object, "message"),
        .event_index = count_at(object, "eventIndex", -1),
        .event_type = text_at(object, "eventType"),
        .pointer = text_at(object, "pointer"),
        .related_event_index = count_at(object, "relatedEventIndex", -1),
        .spec_url = text_at(object, "specUrl"),
        .blames = says(object, "blames", agui_blame_name(AGUI_BLAME_CLIENT)) ? AGUI_BLAME_CLIENT
                                                                             : AGUI_BLAME_AGENT,
        .breaks_client = json_is_true(json_object_get(object, "breaksClient")),
        .line = count_at(object, "line", 0),
        .thread_id = text_at(object, "threadId"),
        .run_id = text_at(object, "runId"),
    };
    for (agui_severity at = AGUI_SEVERITY_INFO; at <= AGUI_SEVERITY_ERROR; at++) {
        finding.severity = says(object, "severity", agui_severity_name(at)) ? at : finding.severity;
    }
    for (agui_column at = AGUI_COLUMN_0X; at <= AGUI_COLUMN_1_0; at++) {
        finding.column = says(object, "profile", agui_column_name(at)) ? at : finding.column;
    }
    if (!finding.rule) {
        return "a diagnostic names no rule that this version knows";
    }
    if (!finding.severity || !finding.message || !finding.spec_url) {
        return "a diagnostic lacks a valid severity, message or specUrl";
    }
    struct diagnostic diagnostic = diagnostic_of(&finding, text_at(object, "origin"));
    for (enum identity_part part = IDENTITY_CHECK; part < IDENTITY_PARTS; part++) {
        diagnostic.identity.parts[part] = text_at(object, identity_keys[part]);
    }
    diagnostic.file = text_at(object, "file");
    diagnostic.shows_identity = text_at(object, "check") != NULL;
    diagnostic.is_known = json_is_true(json_object_get(object, "known"));
    report_add(report, &diagnostic);
    return NULL;
}

static const char *read_totals(struct contents *contents, const json_t *summary,
                               const json_t *known) {
    static const char *const keys[SEVERITY_COUNT] = {[AGUI_SEVERITY_INFO] = "info",
                                                     [AGUI_SEVERITY_WARNING] = "warnings",
                                                     [AGUI_SEVERITY_ERROR] = "errors"};
    for (size_t severity = AGUI_SEVERITY_INFO; severity < SEVERITY_COUNT; severity++) {
        int64_t total = count_at(summary, keys[severity], -1);
        if (total < (int64_t)contents->totals[severity] || total > INT64_MAX / SEVERITY_COUNT) {
            return "the summary does not count every diagnostic in errors, warnings and info";
        }
        int64_t among = count_at(known, keys[severity], (int64_t)contents->known[severity]);
        if (among > total - (int64_t)new_count(contents, severity)) {
            return "the baseline knows more findings than there are";
        }
        contents->totals[severity] = (uint64_t)total;
        contents->known[severity] = (uint64_t)among;
    }
    contents->symptoms_counted = (uint64_t)count_at(summary, "symptoms", 0);
    return contents->symptoms_counted > sum_of_severities(contents->totals)
               ? "the summary has more symptoms than errors, warnings and info"
               : NULL;
}

static void read_features(struct contents *contents, const json_t *features) {
    for (size_t feature = 0; feature < FEATURE_COUNT; feature++) {
        for (enum feature_use use = 0; use < USE_COUNT; use++) {
            if (says(features, agui_feature_name(feature), feature_use_name(use))) {
                contents->features[feature] = use;
            }
        }
    }
}

static const char *read_skipped(agui_report *report, const json_t *array) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        if (!rule_of(item) || !text_at(item, "reason")) {
            return "an item of skipped lacks a known rule or a reason";
        }
        report_skip_rule(report, rule_of(item), text_at(item, "reason"));
    }
    return NULL;
}

static const char *read_scenarios(agui_report *report, const json_t *array) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        agui_scenario_result result = 0;
        while (agui_scenario_result_name(result) &&
               !says(item, "result", agui_scenario_result_name(result))) {
            result++;
        }
        if (!text_at(item, "name") || !agui_scenario_result_name(result)) {
            return "an item of scenarios lacks a name or a known result";
        }
        agui_report_add_scenario(report, text_at(item, "name"), result, text_at(item, "detail"));
    }
    return NULL;
}

static void read_notes(agui_report *report, struct notes *notes, const json_t *array) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        report_note(report, notes, text ? text : "no reason given", NULL);
    }
}

static const char *read_report(agui_report *report, const json_t *root) {
    struct contents *contents = &report->contents;
    const json_t *diagnostics = json_object_get(root, "diagnostics");
    const char *cause = json_is_array(diagnostics) ? NULL : "the report has no diagnostics array";
    for (size_t i = 0; !cause && i < json_array_size(diagnostics); i++) {
        cause = read_diagnostic(report, json_array_get(diagnostics, i));
    }
    const json_t *baseline = json_object_get(root, "baseline");
    json_t *gone = json_object_get(baseline, "gone");
    contents->gone = json_is_array(gone) ? json_incref(gone) : NULL;
    contents->files = (uint64_t)count_at(root, "fileCount", 0);
    cause = cause ? cause
                  : read_totals(contents, json_object_get(root, "summary"),
                                json_object_get(baseline, "known"));
    cause = cause ? cause : read_skipped(report, json_object_get(root, "skipped"));
    cause = cause ? cause : read_scenarios(report, json_object_get(root, "scenarios"));
    contents->events = (uint64_t)count_at(root, "eventCount", 0);
    contents->unchecked.omitted = (uint64_t)count_at(root, "omittedUnchecked", 0);
    read_features(contents, json_object_get(root, "features"));
    read_notes(report, &contents->unchecked, json_object_get(root, "unchecked"));
    read_notes(report, &contents->internal_errors, json_object_get(root, "internalErrors"));
    return contents->lacked_memory ? no_memory : cause;
}

agui_report *agui_report_from_json(const void *json, size_t size, const char **cause) {
    json_t *root = json_loadb(json, size, 0, NULL);
    agui_report *report = root ? agui_report_new(text_at(root, "target"), SIZE_MAX) : NULL;
    const char *failure = !root ? "the report is not JSON" : no_memory;
    if (report) {
        failure = read_report(report, root);
    }
    json_decref(root);
    if (!failure) {
        return report;
    }
    agui_report_free(report);
    if (cause) {
        *cause = failure;
    }
    return NULL;
}
