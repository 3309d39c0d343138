/* The catalog as JSON, in the shape that ag-ui-validate exports. */
#include "core/report/contents.h"

/* What only a response's head, framing or connection can show. */
static const unsigned TRANSPORT_NEEDS = NEED_REQUEST_HEAD | NEED_STATUS | NEED_CONTENT_TYPE |
                                        NEED_BOTH_HEADS | NEED_SSE | NEED_TIMING |
                                        NEED_CLOSING_TIME | NEED_CONNECTION;

static const char *feature_of(const agui_rule *rule) {
    static const struct {
        const char *category;
        enum feature feature;
    } features[] = {{"text", FEATURE_CHAT},
                    {"toolcall", FEATURE_BACKEND_TOOLS},
                    {"state", FEATURE_SHARED_STATE}};
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        if (strcmp(rule->category, features[i].category) == 0) {
            return agui_feature_name(features[i].feature);
        }
    }
    return NULL;
}

static json_t *check_to_json(const agui_check *check) {
    json_t *severities = json_object();
    for (size_t profile = 0; profile < COUNT_OF(check->severity); profile++) {
        severities = object_with(severities, agui_column_name(profile),
                                 json_string(agui_severity_name(check->severity[profile])));
    }
    return json_pack("{ss ss so ss sb ss}", "name", check->name, "trigger", check->trigger,
                     "severity", severities, "blames", agui_blame_name(check->blames),
                     "breaksClient", check->breaks_client, "specUrl", check->spec_url);
}

static json_t *rule_to_json(const agui_rule *rule) {
    agui_column since = rule->spec_url_0x ? AGUI_COLUMN_0X : AGUI_COLUMN_1_0;
    unsigned needs = catalog_inputs[rule->index].needs;
    json_t *checks = json_array();
    for (size_t i = 0; i < rule->check_count; i++) {
        checks = array_with(checks, check_to_json(rule->checks[i]));
    }
    json_t *object = json_pack(
        "{ss ss ss ss ss ss ss* ss ss ss ss sb}", "id", rule->id, "severity",
        agui_severity_name(highest_severity(rule, since)), "title", rule->title, "category",
        rule->category, "specUrl", rule->spec_url_0x ? rule->spec_url_0x : rule->spec_url, "since",
        agui_column_name(since), "feature", feature_of(rule), "checkedIn",
        needs & TRANSPORT_NEEDS ? "transport" : "core", "requirement", rule->requirement, "symptom",
        rule->symptom, "fix", rule->fix, "isSymptom", rule->is_symptom);
    if (needs & NEED_DECLARED_STATE) {
        object = object_with(object, "requiresFeature", json_true());
    }
    return object_with(object, "checks", checks);
}

char *agui_catalog_render(void) {
    json_t *rules = json_array();
    for (size_t i = 0; i < RULE_COUNT; i++) {
        rules = array_with(rules, rule_to_json(&catalog_rules[i]));
    }
    struct writer out = writer_new(false);
    put_json(&out, json_pack("{ss ss so}", "catalogVersion", agui_version(), "spec",
                             agui_column_name(AGUI_COLUMN_0X), "rules", rules));
    return writer_finish(&out);
}
