#include "core/settings/overrides.h"

#include "core/json/build.h"
#include "core/settings/catalogs.h"
#include "core/settings/json_value.h"
#include "core/settings/table.h"
#include "core/settings/value.h"

const struct core_settings *overrides_pick(const char *name, const struct core_settings *base,
                                           const struct core_settings *overrides) {
    return overrides && settings_given(overrides, name) ? overrides : base;
}

/* Whether a description has the row's value. A path must never come from a capture. */
static bool is_recorded(struct setting setting) {
    return setting.scope == SCOPE_VALIDATION && !setting.names_catalogs;
}

/* An item is ID=SEVERITY, or a bare ID for a rule that is off. Chains as object_with() does. */
static json_t *with_severities(json_t *severities, const struct text_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        struct slice severity = slice_of(list->items[i]);
        struct slice id = slice_split(&severity, '=');
        char id_text[32];
        snprintf(id_text, sizeof id_text, "%.*s", (int)id.size, id.data);
        const agui_rule *rule = agui_rule_find(id_text);
        const char *name = severity.data ? severity.data : "off";
        severities = rule ? object_with(severities, rule->id, json_string(name)) : severities;
    }
    return severities;
}

/* Where both name a rule, "off" wins unless "rule" came from a stronger source. */
static json_t *with_rules(json_t *severities, const struct core_settings *settings) {
    bool off_wins = settings_source(settings, "off") >= settings_source(settings, "rule");
    severities = with_severities(severities, &settings->rule_severities);
    severities = with_severities(severities, &settings->rules_off);
    return off_wins ? severities : with_severities(severities, &settings->rule_severities);
}

static json_t *describe_row(size_t row, const struct core_settings *base,
                            const struct core_settings *overrides) {
    struct setting setting = setting_at(&CORE_SETTINGS, row);
    if (setting.set_severity) {
        json_t *severities = with_rules(json_object(), base);
        return overrides ? with_rules(severities, overrides) : severities;
    }
    if (!overrides || !setting_is_list(&setting)) {
        return setting_to_json(overrides_pick(setting.name, base, overrides), row);
    }
    const void *more = (const char *)overrides + setting.offset;
    return array_with_texts(setting_to_json(base, row), more);
}

json_t *overrides_describe(const struct core_settings *base,
                           const struct core_settings *overrides) {
    json_t *description = json_object();
    for (size_t row = 0; row < setting_count(&CORE_SETTINGS); row++) {
        struct setting setting = setting_at(&CORE_SETTINGS, row);
        /* "off" is described as part of "rule". */
        if (is_recorded(setting) && strcmp(setting.name, "off") != 0) {
            description =
                object_with(description, setting.name, describe_row(row, base, overrides));
        }
    }
    struct catalog_list catalogs = overrides_pick(CATALOG_SETTING, base, overrides)->catalogs;
    return catalogs.count ? object_with(description, RECORDED_CATALOGS, catalogs_describe(catalogs))
                          : description;
}

/* `value` is the row's description, in which lists have been merged. All was checked when it was
 * read, so no setter fails. */
static void apply(agui_config *config, const struct setting *setting, json_t *value,
                  const struct core_settings *picked) {
    const void *member = (const char *)picked + setting->offset;
    if (setting->set_text && setting_is_list(setting)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            setting->set_text(config, json_string_value(json_array_get(value, i)));
        }
    } else if (setting->set_text) {
        setting->set_text(config, *(const char *const *)member);
    } else if (setting->set_seconds) {
        setting->set_seconds(config, *(const agui_time *)member);
    } else if (setting->is_limit) {
        agui_config_set_limit(config, setting->limit, *(const size_t *)member);
    } else if (setting->set_severity) {
        const char *id = NULL;
        json_t *severity = NULL;
        json_object_foreach(value, id, severity) {
            setting->set_severity(config, id, json_string_value(severity));
        }
    }
}

static agui_config *new_config(const struct core_settings *base,
                               const struct core_settings *overrides,
                               struct catalog_list catalogs) {
    unsigned char key[16];
    json_t *description = overrides_describe(base, overrides);
    agui_config *config = description && base->host->random(base->host->user, key, sizeof key)
                              ? agui_config_new()
                              : NULL;
    if (config) {
        agui_config_set_hash_key(config, key);
        for (size_t row = 0; row < setting_count(&CORE_SETTINGS); row++) {
            struct setting setting = setting_at(&CORE_SETTINGS, row);
            apply(config, &setting, json_object_get(description, setting.name),
                  overrides_pick(setting.name, base, overrides));
        }
    }
    json_decref(description);
    if (config && !catalogs_supply(catalogs, config)) {
        agui_config_free(config);
        return NULL;
    }
    return config;
}

agui_config *overrides_new_validation(const struct core_settings *base,
                                      const struct core_settings *overrides) {
    return new_config(base, overrides, overrides_pick(CATALOG_SETTING, base, overrides)->catalogs);
}

bool overrides_load(struct core_settings *settings, json_t *description, const char *origin) {
    *settings = (struct core_settings){
        .table = &CORE_SETTINGS, .command = COMMAND_CHECK, .config_file = origin};
    for (size_t row = 0; row < setting_count(&CORE_SETTINGS); row++) {
        json_t *value = json_object_get(description, setting_at(&CORE_SETTINGS, row).name);
        if (value && is_recorded(setting_at(&CORE_SETTINGS, row)) &&
            !setting_store_json(settings, row, value)) {
            return false;
        }
    }
    return settings_fill_defaults(settings);
}

bool overrides_has_any(const struct core_settings *settings) {
    for (size_t row = 0; row < setting_count(&CORE_SETTINGS); row++) {
        if (is_recorded(setting_at(&CORE_SETTINGS, row)) &&
            settings->sources[row] != SOURCE_DEFAULT) {
            return true;
        }
    }
    return false;
}

agui_config *overrides_new_recorded(const agui_host *host, struct slice json,
                                    const struct core_settings *overrides,
                                    struct catalog_list catalogs,
                                    char error[SETTINGS_ERROR_BYTES]) {
    json_t *description = json_loadb(json.data, json.size, 0, NULL);
    if (!description) {
        stpcpy(error, "this capture is damaged: settings is missing or wrong");
        return NULL;
    }
    if (overrides && settings_given(overrides, "features")) {
        json_object_del(description, "features");
    }
    struct core_settings recorded;
    bool is_loaded = overrides_load(&recorded, description, "the capture's settings");
    recorded.host = host;
    agui_config *config = is_loaded ? new_config(&recorded, overrides, catalogs) : NULL;
    if (!config) {
        stpcpy(error, is_loaded ? "out of memory" : recorded.error);
    }
    core_settings_fini(&recorded);
    json_decref(description);
    return config;
}
