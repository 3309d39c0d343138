#include "config/overrides.h"

#include "config/json_value.h"
#include "config/table.h"
#include "config/value.h"
#include "core/base/slice.h"

#include <sys/random.h>

const struct settings *overrides_pick(const char *name, const struct settings *base,
                                      const struct settings *overrides) {
    return overrides && settings_given(overrides, name) ? overrides : base;
}

/* The functions that add to a JSON value return false when out of memory. */

/* An item is ID=SEVERITY, or a bare ID for a rule that is off. */
static bool add_severities(json_t *severities, const struct text_list *list) {
    bool good = true;
    for (size_t i = 0; good && i < list->count; i++) {
        struct slice severity = slice_of(list->items[i]);
        struct slice id = slice_split(&severity, '=');
        char id_text[32];
        snprintf(id_text, sizeof id_text, "%.*s", (int)id.size, id.data);
        const agui_rule *rule = agui_rule_find(id_text);
        const char *name = severity.data ? severity.data : "off";
        good = !rule || json_object_set_new(severities, rule->id, json_string(name)) == 0;
    }
    return good;
}

static bool add_list(json_t *value, const struct setting *setting,
                     const struct settings *settings) {
    const struct text_list *list = setting_member(setting, settings);
    if (setting->set_severity) {
        /* Where both name a rule, "off" wins unless "rule" came from a stronger source. */
        bool off_wins = settings_source(settings, "off") >= settings_source(settings, "rule");
        return add_severities(value, list) && add_severities(value, &settings->rules_off) &&
               (off_wins || add_severities(value, list));
    }
    bool good = true;
    for (size_t i = 0; good && i < list->count; i++) {
        good = json_array_append_new(value, json_string(list->items[i])) == 0;
    }
    return good;
}

static bool add_setting(json_t *description, const struct setting *setting,
                        const struct settings *base, const struct settings *overrides) {
    const void *member = setting_member(setting, overrides_pick(setting->name, base, overrides));
    json_t *value = NULL;
    if (setting_is_list(setting)) {
        value = setting->set_severity ? json_object() : json_array();
    } else if (setting->kind == KIND_SWITCH) {
        value = json_boolean(*(const bool *)member);
    } else if (setting->kind == KIND_NUMBER) {
        value = json_integer((json_int_t) * (const size_t *)member);
    } else if (setting->kind == KIND_SECONDS) {
        value = json_real((double)*(const agui_time *)member / 1e6);
    } else if (setting->kind == KIND_CHOICE) {
        value = json_string(*(const char *const *)member);
    }
    return json_object_set_new(description, setting->name, value) == 0 &&
           (!setting_is_list(setting) || (add_list(value, setting, base) &&
                                          (!overrides || add_list(value, setting, overrides))));
}

json_t *overrides_describe(const struct settings *base, const struct settings *overrides) {
    json_t *description = json_object();
    for (size_t row = 0; description && row < setting_count(); row++) {
        struct setting setting = setting_at(row);
        /* "off" is described as part of "rule". */
        bool has_key = setting.scope == SCOPE_VALIDATION && strcmp(setting.name, "off") != 0;
        if (has_key && !add_setting(description, &setting, base, overrides)) {
            json_decref(description);
            return NULL;
        }
    }
    return description;
}

/* The value was checked when it was read, so no setter fails. */
static void apply(agui_config *config, const struct setting *setting, json_t *value) {
    if (setting->set_text && setting_is_list(setting)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            setting->set_text(config, json_string_value(json_array_get(value, i)));
        }
    } else if (setting->set_text) {
        setting->set_text(config, json_string_value(value));
    } else if (setting->set_seconds) {
        double half_a_microsecond = 0.5e-6; /* so that the cast rounds */
        setting->set_seconds(config,
                             (agui_time)((json_real_value(value) + half_a_microsecond) * 1e6));
    } else if (setting->is_limit) {
        agui_config_set_limit(config, setting->limit, (size_t)json_integer_value(value));
    } else if (setting->set_severity) {
        const char *id = NULL;
        json_t *severity = NULL;
        json_object_foreach(value, id, severity) {
            setting->set_severity(config, id, json_string_value(severity));
        }
    }
}

/* Made from the description, so that a capture records exactly what the validator was given. */
agui_config *overrides_new_validation(const struct settings *base,
                                      const struct settings *overrides) {
    unsigned char key[16];
    json_t *description = overrides_describe(base, overrides);
    agui_config *config =
        description && getentropy(key, sizeof key) == 0 ? agui_config_new() : NULL;
    if (config) {
        agui_config_set_hash_key(config, key);
        for (size_t row = 0; row < setting_count(); row++) {
            struct setting setting = setting_at(row);
            apply(config, &setting, json_object_get(description, setting.name));
        }
    }
    json_decref(description);
    return config;
}

bool overrides_load(struct settings *settings, json_t *description, const char *origin) {
    *settings = (struct settings){.command = COMMAND_CHECK, .config_file = origin};
    for (size_t row = 0; row < setting_count(); row++) {
        json_t *value = json_object_get(description, setting_at(row).name);
        if (value && setting_at(row).scope == SCOPE_VALIDATION &&
            !setting_store_json(settings, row, value)) {
            return false;
        }
    }
    return settings_fill_defaults(settings);
}

bool overrides_has_any(const struct settings *settings) {
    for (size_t row = 0; row < setting_count(); row++) {
        if (setting_at(row).scope == SCOPE_VALIDATION && settings->sources[row] != SOURCE_DEFAULT) {
            return true;
        }
    }
    return false;
}
