#include "proxy/admin/rules_json.h"

#include "core/json/build.h"

#include <agui/validate.h>

/* Leaves out what is empty. */
static json_t *with_text(json_t *object, const char *key, const char *text) {
    return text && *text ? object_with(object, key, text_to_json(text)) : object;
}

/* Leaves out what is false. */
static json_t *with_flag(json_t *object, const char *key, bool is_set) {
    return is_set ? object_with(object, key, json_true()) : object;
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
