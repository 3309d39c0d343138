#include "support/suite.h"

#include <agui/validate.h>
#include <jansson.h>

static json_t *load_catalog(void) {
    char *text = agui_catalog_render();
    json_t *catalog = json_loads(text, 0, NULL);
    agui_string_free(text);
    ck_assert_ptr_nonnull(catalog);
    return catalog;
}

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

START_TEST(it_lists_every_rule_and_check_with_a_severity)
{
    json_t *catalog = load_catalog();
    ck_assert_str_eq(text_at(catalog, "catalogVersion"), agui_version());
    ck_assert_str_eq(text_at(catalog, "spec"), "0.x");
    const json_t *rules = json_object_get(catalog, "rules");
    ck_assert_uint_eq(json_array_size(rules), agui_rule_count());
    for (size_t i = 0; i < agui_rule_count(); i++) {
        const json_t *rule = json_array_get(rules, i);
        ck_assert_str_eq(text_at(rule, "id"), agui_rule_at(i)->id);
        ck_assert_str_ne(text_at(rule, "severity"), "off");
        ck_assert_uint_eq(json_array_size(json_object_get(rule, "checks")),
                          agui_rule_at(i)->check_count);
    }
    json_decref(catalog);
}
END_TEST

static const struct {
    const char *id, *key, *value;
} members[] = {
    {"AGUI105", "severity", "warning"},
    {"AGUI105", "specUrl", "https://docs.ag-ui.com/concepts/events#textmessagecontent"},
    {"AGUI105", "since", "0.x"},
    {"AGUI105", "feature", "agentic-chat"},
    {"AGUI402", "severity", "warning"},
    {"AGUI402", "feature", ""},
    {"AGUI501", "checkedIn", "transport"},
    {"AGUI502", "checkedIn", "core"},
    {"AGUI508", "checkedIn", "transport"},
    {"AGUI1001", "severity", "error"},
    {"AGUI1001", "since", "1.0"},
};

START_TEST(a_rule_is_described_as_its_first_profile_has_it)
{
    json_t *catalog = load_catalog();
    const json_t *rules = json_object_get(catalog, "rules");
    for (size_t i = 0; i < sizeof members / sizeof members[0]; i++) {
        const json_t *rule = json_array_get(rules, agui_rule_find(members[i].id)->index);
        ck_assert_str_eq(text_at(rule, members[i].key), members[i].value);
    }
    const json_t *declared = json_array_get(rules, agui_rule_find("AGUI305")->index);
    ck_assert(json_is_true(json_object_get(declared, "requiresFeature")));
    json_decref(catalog);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, it_lists_every_rule_and_check_with_a_severity);
    tcase_add_test(tests, a_rule_is_described_as_its_first_profile_has_it);
}
