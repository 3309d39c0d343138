#include "proxy/admin/live_json.h"

#include "core/json/build.h"

#include <stdlib.h>

enum { MAX_LISTED = 200 };

/* Leaves out what is empty. */
static json_t *with_text(json_t *object, const char *key, const char *text) {
    return text && *text ? object_with(object, key, text_to_json(text)) : object;
}

static json_t *with_count(json_t *object, const char *key, uint64_t count) {
    return object_with(object, key, json_integer((json_int_t)count));
}

/* Times are given from the start of the exchange. */
static json_t *with_time(json_t *object, const char *key, const struct view *view, agui_time at) {
    return object_with(object, key,
                       json_real((double)(at - view->record->started_at) / MILLISECOND));
}

static json_t *rules_broken(const struct view *view) {
    json_t *rules = json_object();
    for (const struct note *note = view->state.notes; note; note = note->older) {
        if (note->kind != NOTE_FINDING) {
            continue;
        }
        struct finding_head head = finding_head_of(note);
        if (!json_object_get(rules, head.rule->id) || head.severity == AGUI_SEVERITY_ERROR) {
            rules = with_text(rules, head.rule->id, agui_severity_name(head.severity));
        }
    }
    return rules;
}

/* The newest of its kind, or NULL. */
static const struct note *find_note(const struct view *view, enum note_kind kind) {
    const struct note *note = view->state.notes;
    while (note && note->kind != kind) {
        note = note->older;
    }
    return note;
}

static json_t *summary_json(const struct view *view) {
    const struct live_record *record = view->record;
    const struct record_state *state = &view->state;
    const char *method = next_string(record->names);
    agui_time now = clock_now();
    json_t *object = with_count(json_object(), "id", record->id);
    object = with_text(object, "requestId", record->names);
    object = with_text(object, "method", method);
    object = with_text(object, "path", next_string(method));
    object = with_text(object, "route", state->route);
    object = with_text(object, "threadId", view->thread_id);
    object = with_text(object, "runId", view->run_id);
    object = with_count(object, "startedUnixMs",
                        (uint64_t)(clock_unix_ms() - (now - record->started_at) / MILLISECOND));
    object = with_time(object, "durationMs", view, state->ended_at ? state->ended_at : now);
    object = object_with(object, "open", json_boolean(!state->ended_at));
    object = state->status ? with_count(object, "status", state->status) : object;
    object = with_text(object, "outcome", state->ended_at ? agui_outcome_name(state->outcome) : "");
    object = object_with(object, "validated", json_boolean(!state->reason));
    object = with_text(object, "reason", state->reason);
    object = object_with(object, "skipped", json_boolean(find_note(view, NOTE_SKIP)));
    object = with_count(object, "events", view->timeline.events);
    object = with_count(object, "errors", state->findings[AGUI_SEVERITY_ERROR]);
    object = with_count(object, "warnings", state->findings[AGUI_SEVERITY_WARNING]);
    object = with_count(object, "info", state->findings[AGUI_SEVERITY_INFO]);
    return object_with(object, "rules", rules_broken(view));
}

json_t *live_exchanges_json(struct live *live, const struct view_filter *filter) {
    struct view *views = malloc((MAX_LISTED + 1) * sizeof *views);
    if (!views) {
        return NULL;
    }
    struct view_usage usage;
    size_t count = view_list(live, filter, views, MAX_LISTED + 1, &usage);
    json_t *exchanges = json_array();
    for (size_t i = 0; i < count && i < MAX_LISTED; i++) {
        exchanges = array_with(exchanges, summary_json(&views[i]));
    }
    view_release(live, views, count);
    free(views);

    json_t *object = object_with(json_object(), "exchanges", exchanges);
    object = object_with(object, "more", json_boolean(count > MAX_LISTED));
    object = with_count(object, "open", usage.open.records);
    object = with_count(object, "kept", usage.closed.records);
    object = with_count(object, "bytes", usage.open.bytes + usage.closed.bytes);
    return object_with(object, "payloads", json_boolean(live->keeps_payloads));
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

static json_t *finding_json(const struct view *view, const struct note *note) {
    struct finding_head head = finding_head_of(note);
    const char *message = note->text + sizeof head;
    const char *event_type = next_string(message);
    json_t *object = with_text(json_object(), "rule", head.rule->id);
    object = with_text(object, "severity", agui_severity_name(head.severity));
    object = with_text(object, "message", message);
    object = object_with(object, "eventIndex", json_integer(note->event_index));
    object = with_text(object, "eventType", event_type);
    object = with_text(object, "pointer", next_string(event_type));
    if (head.related_event_index >= 0) {
        object = with_count(object, "relatedEventIndex", (uint64_t)head.related_event_index);
    }
    object = with_text(object, "specUrl", head.spec_url);
    object = with_text(object, "blames", agui_blame_name(head.blames));
    object = object_with(object, "breaksClient", json_boolean(head.breaks_client));
    object = with_count(object, "eventsBefore", head.events_before);
    return with_time(object, "foundMs", view, head.at);
}

static json_t *payload_json(const struct note *note) {
    return json_pack("{sI so sI sb}", "eventIndex", (json_int_t)note->event_index, "text",
                     bytes_to_json((struct slice){note->text, note->size}), "bytes",
                     (json_int_t)note->whole_bytes, "cut", note->size < note->whole_bytes);
}

/* The oldest first. */
static json_t *notes_json(const struct view *view, enum note_kind kind) {
    json_t *array = json_array();
    for (const struct note *note = view->state.notes; note && array; note = note->older) {
        if (note->kind != kind) {
            continue;
        }
        json_t *item = kind == NOTE_FINDING   ? finding_json(view, note)
                       : kind == NOTE_PAYLOAD ? payload_json(note)
                                              : text_to_json(note->text);
        if (json_array_insert_new(array, 0, item) != 0) {
            json_decref(array);
            array = NULL;
        }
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
    const struct note *capture = find_note(view, NOTE_CAPTURE);
    object = with_text(object, "capture", capture ? capture->text : NULL);
    object = object_with(object, "bands", bands_json(view));
    object = object_with(object, "findings", notes_json(view, NOTE_FINDING));
    object = object_with(object, "payloads", notes_json(view, NOTE_PAYLOAD));
    object = object_with(object, "skips", notes_json(view, NOTE_SKIP));
    return object_with(object, "failures", notes_json(view, NOTE_ERROR));
}

static json_t *rule_totals_json(const struct route_totals *totals) {
    json_t *rules = json_object();
    for (size_t rule = 0; rule < agui_rule_count(); rule++) {
        json_int_t errors = (json_int_t)totals->findings[rule][AGUI_SEVERITY_ERROR];
        json_int_t warnings = (json_int_t)totals->findings[rule][AGUI_SEVERITY_WARNING];
        json_int_t info = (json_int_t)totals->findings[rule][AGUI_SEVERITY_INFO];
        if (errors || warnings || info) {
            rules = object_with(
                rules, agui_rule_at(rule)->id,
                json_pack("{sI sI sI}", "errors", errors, "warnings", warnings, "info", info));
        }
    }
    return rules;
}

static json_t *route_json(const struct live *live, const struct route_totals *totals) {
    json_t *features = json_object();
    for (size_t i = 0; i < agui_feature_count(); i++) {
        features = live->totals.uninferable_features & 1U << i
                       ? object_with(features, agui_feature_name(i), json_null())
                       : with_count(features, agui_feature_name(i), totals->features[i]);
    }
    json_t *object = with_text(json_object(), "route", totals->name);
    object = with_count(object, "exchanges", totals->exchanges);
    object = with_count(object, "validated", totals->validated);
    object = object_with(object, "rules", rule_totals_json(totals));
    return object_with(object, "features", features);
}

json_t *live_totals_json(const struct live *live) {
    json_t *routes = json_array();
    for (const struct route_totals *totals = live->totals.routes; totals; totals = totals->next) {
        routes = array_with(routes, route_json(live, totals));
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
        rules = object_with(rules, rule->id, with_text(object, "specUrl", rule->spec_url));
    }
    return rules;
}
