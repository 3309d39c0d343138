/* SARIF 2.1.0, for code scanning. */
#include "core/report/contents.h"

#include <stdlib.h>

#define SCHEMA_URL                                                                                 \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/os/schemas/sarif-schema-2.1.0.json"
#define INFORMATION_URL "https://docs.ag-ui.com"

static const char *level_of(const agui_rule *rule, agui_severity severity) {
    agui_severity loudness = loudness_of(rule, severity);
    return loudness == AGUI_SEVERITY_INFO ? "note" : agui_severity_name(loudness);
}

static json_t *finish_as_json(struct writer *writer) {
    char *text = writer_finish(writer);
    json_t *string = json_string(text);
    free(text);
    return string;
}

static bool is_path(const char *target) {
    return target && strcmp(target, "stdin") != 0 && !strstr(target, "://");
}

/* A relative reference, which no file name can turn into a scheme, host, query or fragment. */
static json_t *path_to_uri(const char *path) {
    static const char kept[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    struct writer uri = writer_new(false);
    while (path[0] == '/' && path[1] == '/') {
        path++;
    }
    for (; *path; path++) {
        putf(&uri, strchr(kept, *path) ? "%c" : "%%%02X", (unsigned char)*path);
    }
    return finish_as_json(&uri);
}

/* Viewers show "[text](address)" as a link even in plain text, so an id must not spell one. */
static json_t *message_to_json(const char *label, const char *origin, const char *text) {
    struct writer plain = writer_new(false);
    put(&plain, label);
    put_visible(&plain, origin);
    put(&plain, origin ? ": " : "");
    put_visible(&plain, text);
    struct writer unlinked = writer_new(false);
    for (size_t i = 0; i < plain.text.size; i++) {
        const char *at = plain.text.data + i;
        put(&unlinked, i && at[-1] == ']' && at[0] == '(' ? " " : "");
        buffer_append(&unlinked.text, (struct slice){at, 1});
    }
    writer_discard(&plain, &unlinked);
    return json_pack("{so}", "text", finish_as_json(&unlinked));
}

static agui_severity default_severity(const agui_finding *finding) {
    agui_severity highest = AGUI_SEVERITY_OFF;
    for (size_t i = 0; i < finding->rule->check_count; i++) {
        agui_severity severity = finding->rule->checks[i]->severity[finding->column];
        highest = severity > highest ? severity : highest;
    }
    return highest == AGUI_SEVERITY_OFF ? finding->severity : highest;
}

static json_t *rules_to_json(const struct contents *contents) {
    json_t *rules = json_array();
    for (const struct diagnostic *at = contents->first; at; at = diagnostic_after(contents, at)) {
        const agui_rule *rule = at->finding.rule;
        if (contents->groups[rule->index].first == at) {
            rules = array_with(rules, json_pack("{ss ss s{ss} s{ss} s{ss} s{s[s]}}", "id", rule->id,
                                                "helpUri", at->finding.spec_url, "shortDescription",
                                                "text", rule->title, "help", "text", rule->fix,
                                                "defaultConfiguration", "level",
                                                level_of(rule, default_severity(&at->finding)),
                                                "properties", "tags", rule->category));
        }
    }
    return rules;
}

static json_t *locations_to_json(const agui_finding *finding, json_t *uri) {
    if (json_is_null(uri) || finding->event_index < 0 || finding->line < 1) {
        return json_array();
    }
    return json_pack("[{s{s{sO} s{sI}}}]", "physicalLocation", "artifactLocation", "uri", uri,
                     "region", "startLine", (json_int_t)finding->line);
}

static void put_result(struct writer *out, const struct diagnostic *diagnostic, json_t *uri) {
    const agui_finding *finding = &diagnostic->finding;
    const agui_rule *rule = finding->rule;
    json_t *message =
        message_to_json(rule->is_symptom ? "symptom: " : "", diagnostic->origin, finding->message);
    json_t *result =
        json_pack("{ss ss so so}", "ruleId", rule->id, "level", level_of(rule, finding->severity),
                  "message", message, "locations", locations_to_json(finding, uri));
    if (rule->is_symptom) {
        result = object_with(result, "properties", json_pack("{sb}", "symptom", true));
    }
    put_json(out, result);
}

static json_t *with_notifications(json_t *array, const struct notes *notes, const char *label) {
    for (size_t i = 0; i < notes->count; i++) {
        array = array_with(array, json_pack("{ss so}", "level", "warning", "message",
                                            message_to_json(label, NULL, notes->texts[i])));
    }
    return array;
}

static json_t *invocations_to_json(const struct contents *contents) {
    json_t *notes = with_notifications(json_array(), &contents->unchecked, "not fully checked: ");
    notes = with_notifications(notes, &contents->internal_errors, "internal error: ");
    return json_pack("[{sb so}]", "executionSuccessful", contents->internal_errors.count == 0,
                     "toolExecutionNotifications", notes);
}

void write_sarif(struct writer *out, const struct contents *contents) {
    json_t *run = json_pack("{s{s{ss ss ss so}} s[]}", "tool", "driver", "name", TOOL_NAME,
                            "version", agui_version(), "informationUri", INFORMATION_URL, "rules",
                            rules_to_json(contents), "results");
    if (contents->unchecked.count || contents->internal_errors.count) {
        run = object_with(run, "invocations", invocations_to_json(contents));
    }
    json_t *properties = json_pack("{so}", "summary", totals_to_json(contents));
    run = object_with(run, "properties", with_scenarios(properties, contents));
    json_t *log = json_pack("{ss ss s[o]}", "$schema", SCHEMA_URL, "version", "2.1.0", "runs", run);
    json_t *uri = is_path(contents->target) ? path_to_uri(contents->target) : json_null();
    put_json_with_findings(out, log, "\"results\": [", contents, put_result, uri);
    json_decref(uri);
}
