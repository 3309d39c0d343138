/* Each row that routes may override goes through these, so a new row needs no test of its own. */
#include "support/suite.h"

#include "config/load.h"
#include "config/routes.h"
#include "config/table.h"
#include "core/base/slice.h"
#include "core/settings/json_value.h"
#include "core/settings/overrides.h"
#include "proxy/system/host.h"

static json_t *valid_item(const struct setting *setting) {
    const char *const items[] = {"AGUI501", "AGUI501=info", agui_feature_name(0)};
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        if (!setting->find_fault || !setting->find_fault(items[i])) {
            return json_string(items[i]);
        }
    }
    ck_abort_msg("add an item that %s accepts", setting->name);
}

static json_t *other_choice(const struct setting *setting) {
    struct slice rest = slice_of(setting->placeholder);
    struct slice word = slice_split(&rest, '|');
    if (setting->default_text && slice_is(word, setting->default_text)) {
        word = slice_split(&rest, '|');
    }
    return json_stringn(word.data, word.size);
}

/* A valid value that is not the default. */
static json_t *other_value(const struct setting *setting) {
    switch (setting->kind) {
    case KIND_SWITCH:
        return json_true();
    case KIND_CHOICE:
        return other_choice(setting);
    case KIND_NUMBER:
        return json_integer((json_int_t)setting->lowest +
                            (setting->lowest == setting->default_number));
    case KIND_SECONDS:
        return json_real(1.25);
    case KIND_ADDRESS:
        return json_string("[::1]:1");
    case KIND_LIST:
    case KIND_REPEATS:
        return json_pack("[o]", valid_item(setting));
    case KIND_TEXT:
        break;
    }
    return valid_item(setting);
}

/* The defaults, and a route with `key`. Returns whether the route was accepted. */
static bool load_with_route(struct settings *settings, const char *key, json_t *value) {
    ck_assert_int_eq(settings_load(settings, &SYSTEM_HOST, COMMAND_SERVE, 1, (char *[]){"serve"}),
                     SETTINGS_OK);
    settings->core.config_file = "config.json";
    json_t *routes = json_pack("[{ss ss sO}]", "name", "chat", "path", "/chat", key, value);
    bool is_accepted = routes_read(settings, routes);
    json_decref(routes);
    return is_accepted;
}

static bool has_value(const struct settings *settings, size_t row, const json_t *expected) {
    json_t *value = setting_to_json(&settings->core, row);
    bool is_equal = json_equal(value, expected);
    json_decref(value);
    return is_equal;
}

START_TEST(a_route_overrides_a_row_if_its_scope_allows)
{
    struct setting setting = setting_at(&PROGRAM_SETTINGS, _i);
    json_t *value = other_value(&setting);
    struct settings settings;
    bool is_accepted = load_with_route(&settings, setting.name, value);
    ck_assert_int_eq(is_accepted, setting.scope != SCOPE_PROCESS);
    if (is_accepted) {
        const struct settings *route = &settings.routes[0].overrides;
        ck_assert(has_value(settings_pick(setting.name, &settings, route), _i, value));
        ck_assert(!has_value(settings_pick(setting.name, &settings, NULL), _i, value));
    }
    json_decref(value);
    settings_fini(&settings);
}
END_TEST

static void assert_survives_capture(const struct settings *settings, const struct settings *route) {
    json_t *global = overrides_describe(&settings->core, NULL);
    json_t *described = overrides_describe(&settings->core, &route->core);
    ck_assert(!json_equal(described, global));
    struct core_settings loaded;
    ck_assert(overrides_load(&loaded, described, "a capture"));
    json_t *again = overrides_describe(&loaded, NULL);
    ck_assert(json_equal(again, described));
    loaded.host = &SYSTEM_HOST;
    agui_config *config = overrides_new_validation(&loaded, NULL);
    ck_assert_ptr_nonnull(config);
    agui_config_free(config);
    json_decref(global);
    json_decref(described);
    json_decref(again);
    core_settings_fini(&loaded);
}

START_TEST(an_override_of_validation_is_described_and_loaded_again)
{
    for (size_t row = 0; row < setting_count(&PROGRAM_SETTINGS); row++) {
        struct setting setting = setting_at(&PROGRAM_SETTINGS, row);
        if (setting.scope != SCOPE_VALIDATION || setting.names_catalogs) {
            continue;
        }
        json_t *value = other_value(&setting);
        struct settings settings;
        ck_assert(load_with_route(&settings, setting.name, value));
        assert_survives_capture(&settings, &settings.routes[0].overrides);
        json_decref(value);
        settings_fini(&settings);
    }
}
END_TEST

START_TEST(no_path_goes_into_a_description_or_comes_from_one)
{
    json_t *named = json_pack("{ss}", CATALOG_SETTING, "/home/me/catalog.json");
    struct settings settings;
    ck_assert(load_with_route(&settings, CATALOG_SETTING, json_object_get(named, CATALOG_SETTING)));
    json_t *described = overrides_describe(&settings.core, &settings.routes[0].overrides.core);
    ck_assert_ptr_null(json_object_get(described, CATALOG_SETTING));
    struct core_settings loaded;
    ck_assert(overrides_load(&loaded, named, "a capture"));
    ck_assert_uint_eq(loaded.catalog_files.count, 0);
    json_decref(described);
    json_decref(named);
    core_settings_fini(&loaded);
    settings_fini(&settings);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_route_overrides_a_row_if_its_scope_allows, 0,
                        (int)setting_count(&PROGRAM_SETTINGS));
    tcase_add_test(tests, an_override_of_validation_is_described_and_loaded_again);
    tcase_add_test(tests, no_path_goes_into_a_description_or_comes_from_one);
}
