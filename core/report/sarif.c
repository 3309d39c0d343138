/* SARIF 2.1.0, for code scanning. */
#include "core/report/contents.h"

#include "core/base/table.h"

#include <inttypes.h>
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

/* A relative reference, which no name can turn into a scheme, host, query or fragment. */
static void put_uri(struct writer *uri, const char *path) {
    static const char kept[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    while (path[0] == '/' && path[1] == '/') {
        path++;
    }
    for (; *path; path++) {
        putf(uri, strchr(kept, *path) ? "%c" : "%%%02X", (unsigned char)*path);
    }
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
    agui_severity highest = highest_severity(finding->rule, finding->column);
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

/* Code scanning finds a file only by its plain path from the repository's root. */
static const char *from_root(const char *path, const char *root) {
    if (root && slice_starts_with(slice_of(path), slice_of(root)) && path[strlen(root)] == '/') {
        path += strlen(root);
        path += strspn(path, "/");
    }
    while (path[0] == '.' && path[1] == '/') {
        path += 1 + strspn(path + 1, "/");
    }
    return path;
}

/* GitHub refuses a whole log for one result with no location, or with a scheme such as http. So
 * what came from no file is put in one that need not exist, named after its route. Returns the
 * line. */
static int64_t put_location(struct writer *uri, const struct contents *contents,
                            const struct diagnostic *diagnostic) {
    const char *route = diagnostic->identity.parts[IDENTITY_ROUTE];
    const char *file = diagnostic->file ? diagnostic->file : contents->target;
    if (diagnostic->file || !file || !strstr(file, "://")) {
        const char *path = from_root(file ? file : "", contents->root);
        put_uri(uri, *path ? path : "stream");
        return diagnostic->finding.line < 1 ? 1 : diagnostic->finding.line;
    }
    put(uri, "endpoint");
    if (route && strcmp(route, "/") != 0 && !strstr(route, "/..")) {
        put(uri, "/");
        put_uri(uri, route + strspn(route, "/"));
    }
    return 1;
}

/* How many results so far have one identity in one file. */
struct repeats {
    struct entry entry;
    uint64_t count;
};

/* GitHub reads only the second key, and takes results that share it for one alert. */
static json_t *fingerprints_to_json(const struct identity *identity, struct slice uri,
                                    struct table *seen) {
    static const struct hash_key fixed_key = {0};
    struct buffer line = buffer_with_limit(SIZE_MAX);
    identity_append_line(identity, &line);
    fingerprint hash = hash_bytes(&fixed_key, 0, buffer_slice(&line));
    bool is_whole = line.status == BUFFER_OK;
    buffer_fini(&line);
    struct entry probe = table_probe(&fixed_key, hash, uri);
    struct repeats *repeats = table_find(seen, &probe);
    repeats = repeats ? repeats : table_add(seen, &probe, sizeof *repeats);
    if (!is_whole || !repeats) {
        return NULL;
    }
    return json_pack("{so so}", "aguiFinding/v1", json_sprintf("%016" PRIx64, hash),
                     "primaryLocationLineHash",
                     json_sprintf("%016" PRIx64 ":%" PRIu64, hash, ++repeats->count));
}

static json_t *with_baseline_state(json_t *result, bool is_known) {
    result = object_with(result, "baselineState", json_string(is_known ? "unchanged" : "new"));
    return object_with(result, "suppressions",
                       is_known ? json_pack("[{ss ss ss}]", "kind", "external", "status",
                                            "accepted", "justification", "It is in the baseline.")
                                : json_array());
}

static void put_result(struct writer *out, const struct contents *contents,
                       const struct diagnostic *diagnostic, void *seen) {
    const agui_finding *finding = &diagnostic->finding;
    const agui_rule *rule = finding->rule;
    const char *label = diagnostic->is_known ? (rule->is_symptom ? "known symptom: " : "known: ")
                                             : (rule->is_symptom ? "symptom: " : "");
    struct writer uri = writer_new(false);
    int64_t line = put_location(&uri, contents, diagnostic);
    json_t *fingerprints =
        fingerprints_to_json(&diagnostic->identity, buffer_slice(&uri.text), seen);
    json_t *locations =
        json_pack("[{s{s{so} s{sI}}}]", "physicalLocation", "artifactLocation", "uri",
                  finish_as_json(&uri), "region", "startLine", (json_int_t)line);
    json_t *result = json_pack("{ss ss so so so}", "ruleId", rule->id, "level",
                               level_of(rule, finding->severity), "message",
                               message_to_json(label, diagnostic->origin, finding->message),
                               "locations", locations, "partialFingerprints", fingerprints);
    if (contents->gone) {
        result = with_baseline_state(result, diagnostic->is_known);
    }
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
    run = object_with(run, "properties", with_baseline_and_scenarios(properties, contents));
    json_t *log = json_pack("{ss ss s[o]}", "$schema", SCHEMA_URL, "version", "2.1.0", "runs", run);
    struct table seen = {0}; /* of struct repeats */
    put_json_with_findings(out, log, "\"results\": [", contents, put_result, &seen);
    table_fini(&seen, NULL);
}
