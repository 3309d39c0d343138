/* The JSON report: the keys of ag-ui-validate in its order, each object followed by our own. */
#include "core/report/contents.h"

#include "core/json/members.h"

static json_t *with_text(json_t *object, const char *key, const char *text) {
    return text ? object_with(object, key, text_to_json(text)) : object;
}

/* A number below `least` stands for "absent". */
static json_t *with_number(json_t *object, const char *key, int64_t number, int64_t least) {
    return number >= least ? object_with(object, key, json_integer(number)) : object;
}

/* The one JSON form of a finding. The log and the live page get it by agui_finding_render(). */
static void put_finding(struct writer *out, const struct diagnostic *diagnostic, bool is_indented) {
    const agui_finding *finding = &diagnostic->finding;
    struct members object = members_open(&out->text, is_indented);
    members_text(&object, "rule", finding->rule->id);
    members_text(&object, "severity", agui_severity_name(finding->severity));
    members_text(&object, "message", finding->message);
    members_number(&object, "eventIndex", finding->event_index);
    members_text(&object, "specUrl", finding->spec_url);
    members_text(&object, "eventType", finding->event_type);
    members_text(&object, "pointer", finding->pointer);
    if (finding->related_event_index >= 0) {
        members_number(&object, "relatedEventIndex", finding->related_event_index);
    }
    members_text(&object, "category", finding->rule->category);
    members_text(&object, "blames", agui_blame_name(finding->blames));
    members_truth(&object, "breaksClient", finding->breaks_client);
    members_text(&object, "profile", agui_column_name(finding->column));
    if (finding->rule->is_symptom) {
        members_truth(&object, "symptom", true);
    }
    if (finding->line >= 1) {
        members_number(&object, "line", finding->line);
    }
    members_text(&object, "threadId", finding->thread_id);
    members_text(&object, "runId", finding->run_id);
    members_text(&object, "file", diagnostic->file);
    members_text(&object, "origin", diagnostic->origin);
    if (diagnostic->shows_identity) {
        const char *const *parts = diagnostic->identity.parts;
        members_text(&object, "check", parts[IDENTITY_CHECK]);
        members_text(&object, "route", parts[IDENTITY_ROUTE]);
        members_text(&object, "tool", parts[IDENTITY_TOOL]);
        members_text(&object, "step", parts[IDENTITY_STEP]);
    }
    if (diagnostic->is_known) {
        members_truth(&object, "known", true);
    }
    members_close(&object);
}

void write_finding_json(struct writer *out, const struct diagnostic *diagnostic) {
    put_finding(out, diagnostic, false);
}

static void put_diagnostic(struct writer *out, const struct contents *contents,
                           const struct diagnostic *diagnostic, void *state) {
    (void)contents;
    (void)state;
    put_finding(out, diagnostic, true);
}

/* Moves the text of an item to `out`, and begins each of its lines with `line_start`. */
static void put_item(struct writer *out, struct writer alone, struct slice line_start) {
    for (struct slice rest = buffer_slice(&alone.text); rest.size;) {
        buffer_append(&out->text, line_start);
        put(out, "  ");
        buffer_append(&out->text, slice_split(&rest, '\n'));
    }
    writer_discard(&alone, out);
}

void put_json_with_findings(struct writer *out, json_t *document, const char *opening,
                            const struct contents *contents, diagnostic_writer *write,
                            void *state) {
    struct writer frame = writer_new(false);
    put_json(&frame, document);
    struct slice text = buffer_slice(&frame.text);
    /* No string can hold the opening, whose quotes would be escaped there. */
    const char *key = text.size ? memmem(text.data, text.size, opening, strlen(opening)) : NULL;
    if (key && contents->first) {
        struct slice line_start =
            slice_between(slice_find_last(slice_between(text.data, key), '\n'), key);
        struct slice before = slice_between(text.data, key + strlen(opening));
        buffer_append(&out->text, before);
        for (const struct diagnostic *at = contents->first; at;
             at = diagnostic_after(contents, at)) {
            put(out, at == contents->first ? "" : ",");
            struct writer alone = writer_new(false);
            write(&alone, contents, at, state);
            put_item(out, alone, line_start);
        }
        buffer_append(&out->text, line_start);
        text = slice_after(text, before.size);
    }
    buffer_append(&out->text, text);
    writer_discard(&frame, out);
}

static json_t *counts_to_json(const uint64_t counts[SEVERITY_COUNT]) {
    return json_pack("{sI sI sI}", "errors", (json_int_t)counts[AGUI_SEVERITY_ERROR], "warnings",
                     (json_int_t)counts[AGUI_SEVERITY_WARNING], "info",
                     (json_int_t)counts[AGUI_SEVERITY_INFO]);
}

json_t *totals_to_json(const struct contents *contents) {
    json_t *summary = counts_to_json(contents->totals);
    summary = with_number(summary, "symptoms", (int64_t)symptom_count(contents), 1);
    return with_number(summary, "known", (int64_t)sum_of_severities(contents->known), 1);
}

static json_t *features_to_json(const struct contents *contents) {
    json_t *object = json_object();
    for (size_t i = 0; i < FEATURE_COUNT; i++) {
        object = with_text(object, agui_feature_name(i), feature_use_name(contents->features[i]));
    }
    return object;
}

static json_t *skipped_to_json(const struct contents *contents) {
    json_t *array = json_array();
    for (size_t i = 0; i < contents->skipped_count; i++) {
        const struct skipped_rule *skipped = &contents->skipped[i];
        array = array_with(
            array, json_pack("{ss ss}", "rule", skipped->rule->id, "reason", skipped->reason));
    }
    return array;
}

json_t *with_baseline_and_scenarios(json_t *object, const struct contents *contents) {
    if (contents->gone) {
        object = object_with(object, "baseline",
                             json_pack("{so sO sb}", "known", counts_to_json(contents->known),
                                       "gone", contents->gone, "partial", is_partial(contents)));
    }
    if (!contents->scenario_count) {
        return object;
    }
    json_t *rows = json_array();
    for (size_t i = 0; i < contents->scenario_count; i++) {
        const struct scenario_row *row = &contents->scenarios[i];
        json_t *item = json_pack("{so ss}", "name", text_to_json(row->name), "result",
                                 agui_scenario_result_name(row->result));
        rows = array_with(rows, with_text(item, "detail", row->detail));
    }
    return object_with(object, "scenarios", rows);
}

static json_t *notes_to_json(const struct notes *notes) {
    json_t *array = json_array();
    for (size_t i = 0; i < notes->count; i++) {
        array = array_with(array, text_to_json(notes->texts[i]));
    }
    return array;
}

void write_json(struct writer *out, const struct contents *contents) {
    json_t *report = json_pack("{s{ss ss}}", "tool", "name", TOOL_NAME, "version", agui_version());
    report = object_with(report, "diagnostics", json_array());
    report = object_with(report, "summary", totals_to_json(contents));
    report = object_with(report, "features", features_to_json(contents));
    report = object_with(report, "skipped", skipped_to_json(contents));
    report = with_number(report, "eventCount", (int64_t)contents->events, 0);
    report = object_with(report, "internalErrors", notes_to_json(&contents->internal_errors));
    report = with_text(report, "target", contents->target);
    report = with_number(report, "fileCount", (int64_t)contents->files, 1);
    report = with_baseline_and_scenarios(report, contents);
    if (contents->unchecked.count) {
        report = object_with(report, "unchecked", notes_to_json(&contents->unchecked));
    }
    report = with_number(report, "omittedUnchecked", (int64_t)contents->unchecked.omitted, 1);
    report = with_number(report, "omittedDiagnostics", (int64_t)unlisted_count(contents), 1);
    put_json_with_findings(out, report, "\"diagnostics\": [", contents, put_diagnostic, NULL);
}
