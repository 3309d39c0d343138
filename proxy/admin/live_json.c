#include "proxy/admin/live_json.h"

#include "core/json/build.h"
#include "proxy/record/verdict.h"

#include <stdlib.h>

enum { MAX_LISTED = 200 };

/* Leaves out what is empty. */
static json_t *with_text(json_t *object, const char *key, const char *text) {
    return text && *text ? object_with(object, key, text_to_json(text)) : object;
}

static json_t *with_count(json_t *object, const char *key, uint64_t count) {
    return object_with(object, key, json_integer((json_int_t)count));
}

/* Leaves out what is false. */
static json_t *with_flag(json_t *object, const char *key, bool is_set) {
    return is_set ? object_with(object, key, json_true()) : object;
}

static json_t *with_findings(json_t *object, uint64_t errors, uint64_t warnings, uint64_t info) {
    object = with_count(with_count(object, "errors", errors), "warnings", warnings);
    return with_count(object, "info", info);
}

/* Times are given from the start of the exchange. */
static json_t *with_time(json_t *object, const char *key, const struct view *view, agui_time at) {
    return object_with(object, key,
                       json_real((double)(at - view->record->started_at) / MILLISECOND));
}

agui_severity live_severity_named(const char *name) {
    agui_severity severity = AGUI_SEVERITY_ERROR;
    while (severity > AGUI_SEVERITY_OFF &&
           !slice_is(slice_of(name), agui_severity_name(severity))) {
        severity--;
    }
    return severity;
}

static agui_severity worst_of_rule(const json_t *rules, const agui_rule *rule) {
    return live_severity_named(json_string_value(json_object_get(rules, rule->id)));
}

static json_t *rules_broken(const struct view *view) {
    json_t *rules = json_object();
    for (const struct kept_finding *kept = view->state.findings; kept; kept = kept->older) {
        const agui_finding *finding = &kept->finding;
        if (finding->severity > worst_of_rule(rules, finding->rule)) {
            rules = with_text(rules, finding->rule->id, agui_severity_name(finding->severity));
        }
    }
    return rules;
}

static bool has_skip(const struct view *view) {
    const struct note *note = view->state.notes;
    while (note && note->kind != NOTE_SKIP) {
        note = note->older;
    }
    return note != NULL;
}

static json_t *summary_json(const struct view *view) {
    const struct record *record = view->record;
    const struct record_state *state = &view->state;
    const agui_summary *summary = &state->summary;
    agui_time now = clock_now();
    json_t *object = with_count(json_object(), "id", view->id);
    object = with_text(object, "requestId", record->request_id);
    object = with_text(object, "method", record->method);
    object = with_text(object, "path", record->path);
    object = with_text(object, "route", state->route);
    object = with_text(object, "threadId", view->thread_id);
    object = with_text(object, "runId", view->run_id);
    object = with_count(object, "startedUnixMs",
                        (uint64_t)(clock_unix_ms() - (now - record->started_at) / MILLISECOND));
    object = with_time(object, "durationMs", view, state->ended_at ? state->ended_at : now);
    object = object_with(object, "open", json_boolean(!state->ended_at));
    object = state->status ? with_count(object, "status", state->status) : object;
    object =
        with_text(object, "outcome", state->ended_at ? agui_outcome_name(summary->outcome) : "");
    object = object_with(object, "validated", json_boolean(!summary->reason));
    object = with_text(object, "reason", summary->reason);
    object = object_with(object, "skipped", json_boolean(has_skip(view)));
    object = with_count(object, "events", view->timeline.events);
    object = with_findings(object, summary->errors, summary->warnings, summary->info);
    object = summary->symptoms ? with_count(object, "symptoms", summary->symptoms) : object;
    object = with_flag(object, "failed", state->ended_at && run_has_failed(summary));
    return object_with(object, "rules", rules_broken(view));
}

json_t *live_exchanges_json(const struct history *history, const struct view_filter *filter) {
    struct view *views = malloc((MAX_LISTED + 1) * sizeof *views);
    if (!views) {
        return NULL;
    }
    struct view_usage usage;
    size_t count = view_list(history, filter, views, MAX_LISTED + 1, &usage);
    json_t *exchanges = json_array();
    for (size_t i = 0; i < count && i < MAX_LISTED; i++) {
        exchanges = array_with(exchanges, summary_json(&views[i]));
    }
    view_release(views, count);
    free(views);

    json_t *object = object_with(json_object(), "exchanges", exchanges);
    object = object_with(object, "more", json_boolean(count > MAX_LISTED));
    object = with_count(object, "open", usage.open.records);
    object = with_count(object, "kept", usage.ended.records);
    object = with_count(object, "bytes", usage.open.bytes + usage.ended.bytes);
    return object_with(object, "payloads", json_boolean(history->records->keeps_payloads));
}

static json_t *bands_json(const struct view *view) {
    const struct timeline_copy *timeline = &view->timeline;
    json_t *bands = json_array();
    for (size_t i = 0; i < timeline->band_count; i++) {
        const struct band *band = &timeline->bands[i];
        bool is_last = i + 1 == timeline->band_count;
        uint64_t end = is_last ? timeline->events : band[1].first_index;
        json_t *object = with_text(json_object(), "type", agui_event_type_name(band->type));
        object = with_count(object, "index", band->first_index);
        object = with_count(object, "count", end - band->first_index);
        object = with_time(object, "firstMs", view, band->first_at);
        object =
            with_time(object, "lastMs", view, is_last ? timeline->last_at : band[1].previous_at);
        bands = array_with(bands, object);
    }
    return bands;
}

/* Steals both values, and returns the first, as array_with() does. */
static json_t *with_first(json_t *array, json_t *item) {
    if (json_array_insert_new(array, 0, item) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

/* The report's object for it, less what the page has no use for, and with its time. */
static json_t *finding_json(const struct view *view, const struct kept_finding *kept) {
    char *text = agui_finding_render(&kept->finding, NULL, AGUI_FORMAT_JSON, false);
    json_t *object = text ? json_loads(text, 0, NULL) : NULL;
    agui_string_free(text);
    json_object_del(object, "category");
    json_object_del(object, "profile");
    object = with_count(object, "eventsBefore", kept->events_before);
    return with_time(object, "foundMs", view, kept->found_at);
}

/* These two give the oldest first. */

static json_t *findings_json(const struct view *view) {
    json_t *array = json_array();
    for (const struct kept_finding *kept = view->state.findings; kept; kept = kept->older) {
        array = with_first(array, finding_json(view, kept));
    }
    return array;
}

static json_t *notes_json(const struct view *view, enum note_kind kind) {
    json_t *array = json_array();
    for (const struct note *note = view->state.notes; note; note = note->older) {
        if (note->kind != kind) {
            continue;
        }
        json_t *item = bytes_to_json((struct slice){note->text, note->size});
        if (kind == NOTE_PAYLOAD) {
            item = json_pack("{sI so sI sb}", "eventIndex", (json_int_t)note->event_index, "text",
                             item, "bytes", (json_int_t)note->whole_size, "cut",
                             note->size < note->whole_size);
        }
        array = with_first(array, item);
    }
    return array;
}

json_t *live_exchange_json(const struct view *view) {
    json_t *features = json_array();
    for (size_t i = 0; i < agui_feature_count(); i++) {
        if (view->state.features & 1U << i) {
            features = array_with(features, json_string(agui_feature_name(i)));
        }
    }
    json_t *object = object_with(summary_json(view), "features", features);
    if (view->state.response_at) {
        object = with_time(object, "responseMs", view, view->state.response_at);
    }
    object = with_text(object, "capture", view->state.capture);
    object = object_with(object, "bands", bands_json(view));
    object = object_with(object, "findings", findings_json(view));
    object = object_with(object, "payloads", notes_json(view, NOTE_PAYLOAD));
    object = object_with(object, "skips", notes_json(view, NOTE_SKIP));
    const char *error = view->state.ended_at ? view->record->error : NULL;
    return object_with(object, "failures", json_pack("[s*]", error));
}

static json_t *rule_totals_json(const struct metrics *metrics, size_t label) {
    json_t *rules = json_object();
    for (size_t rule = 0; rule < agui_rule_count(); rule++) {
        size_t first = rule * SEVERITY_COUNT;
        SUM(errors, metrics, routes[label].findings[first + AGUI_SEVERITY_ERROR])
        SUM(warnings, metrics, routes[label].findings[first + AGUI_SEVERITY_WARNING])
        SUM(info, metrics, routes[label].findings[first + AGUI_SEVERITY_INFO])
        if (errors || warnings || info) {
            rules = object_with(rules, agui_rule_at(rule)->id,
                                with_findings(json_object(), errors, warnings, info));
        }
    }
    return rules;
}

static json_t *feature_totals_json(const struct metrics *metrics, size_t label) {
    json_t *features = json_object();
    for (size_t i = 0; i < agui_feature_count(); i++) {
        SUM(count, metrics, routes[label].features[i])
        features = metrics->uninferable_features & 1U << i
                       ? object_with(features, agui_feature_name(i), json_null())
                       : with_count(features, agui_feature_name(i), count);
    }
    return features;
}

/* Leaves out a route that has seen nothing. */
static json_t *with_route(json_t *routes, const struct metrics *metrics, size_t label) {
    SUM(validated, metrics, routes[label].validated)
    uint64_t exchanges = 0;
    for (size_t outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        SUM(count, metrics, routes[label].exchanges[outcome])
        exchanges += count;
    }
    json_t *rules = rule_totals_json(metrics, label);
    if (rules && json_object_size(rules) == 0 && exchanges == 0) {
        json_decref(rules);
        return routes;
    }
    json_t *object = with_text(json_object(), "route", metrics->labels->names[label]);
    object = with_count(object, "exchanges", exchanges);
    object = with_count(object, "validated", validated);
    object = object_with(object, "rules", rules);
    return array_with(routes, object_with(object, "features", feature_totals_json(metrics, label)));
}

json_t *live_totals_json(const struct metrics *metrics) {
    json_t *routes = json_array();
    for (size_t label = metrics->labels->count; label-- > 0;) {
        routes = with_route(routes, metrics, label);
    }
    return object_with(json_object(), "routes", routes);
}

json_t *live_rules_json(void) {
    json_t *rules = json_object();
    for (size_t i = 0; i < agui_rule_count(); i++) {
        const agui_rule *rule = agui_rule_at(i);
        json_t *object = with_text(json_object(), "title", rule->title);
        object = with_text(object, "requirement", rule->requirement);
        object = with_text(object, "symptom", rule->symptom);
        object = with_text(object, "fix", rule->fix);
        object = with_flag(object, "isSymptom", rule->is_symptom);
        object = with_flag(object, "describesAgent", rule->describes_agent);
        rules = object_with(rules, rule->id, with_text(object, "specUrl", rule->spec_url));
    }
    return rules;
}
