/* Hands the settings to the core. Their values were checked when they were read. */
#include "config/layers.h"

#include "config/json_value.h"
#include "config/table.h"
#include "config/value.h"
#include "core/base/slice.h"

#include <stdio.h>
#include <sys/random.h>

const struct settings *layers_giver_of(const char *name, const struct settings *lower,
                                       const struct settings *upper) {
    return upper && settings_given(upper, name) ? upper : lower;
}

/* The functions that fill a JSON value return false when out of memory. */

static bool put_severity(json_t *severities, struct slice id, const char *severity) {
    char id_text[32];
    snprintf(id_text, sizeof id_text, "%.*s", (int)id.size, id.data);
    const agui_rule *rule = agui_rule_find(id_text);
    return !rule || json_object_set_new(severities, rule->id, json_string(severity)) == 0;
}

static bool put_overrides(json_t *severities, const struct text_list *overrides) {
    bool good = true;
    for (size_t i = 0; i < overrides->count; i++) {
        struct slice severity = slice_of(overrides->items[i]);
        struct slice id = slice_split(&severity, '=');
        good &= put_severity(severities, id, severity.data);
    }
    return good;
}

static bool put_layer(json_t *severities, json_t *features, const struct settings *layer) {
    bool good = put_overrides(severities, &layer->rule_severities);
    for (size_t i = 0; i < layer->rules_off.count; i++) {
        good &= put_severity(severities, slice_of(layer->rules_off.items[i]), "off");
    }
    /* Where both name a rule, `off` wins unless `rule` came from a stronger source. */
    if (settings_source(layer, "rule") > settings_source(layer, "off")) {
        good &= put_overrides(severities, &layer->rule_severities);
    }
    for (size_t i = 0; i < layer->features.count; i++) {
        good &= json_array_append_new(features, json_string(layer->features.items[i])) == 0;
    }
    return good;
}

json_t *layers_describe(const struct settings *lower, const struct settings *upper) {
    agui_time window = layers_giver_of("keepalive-window", lower, upper)->keepalive_window;
    json_t *all =
        json_pack("{ss s{} s[] sf}", "profile", layers_giver_of("profile", lower, upper)->profile,
                  "rule", "features", "keepalive-window", (double)window / 1e6);
    json_t *severities = json_object_get(all, "rule");
    json_t *features = json_object_get(all, "features");
    bool good = all && put_layer(severities, features, lower) &&
                (!upper || put_layer(severities, features, upper));
    for (size_t limit = 0; good && agui_limit_at(limit); limit++) {
        const char *name = agui_limit_at(limit)->name;
        size_t value = layers_giver_of(name, lower, upper)->limits[limit];
        good = json_object_set_new(all, name, json_integer((json_int_t)value)) == 0;
    }
    if (!good) {
        json_decref(all);
    }
    return good ? all : NULL;
}

static void apply_lists(agui_config *config, json_t *description) {
    const char *id = NULL;
    json_t *severity = NULL;
    json_object_foreach(json_object_get(description, "rule"), id, severity) {
        agui_config_set_severity(config, id, json_string_value(severity));
    }
    const json_t *features = json_object_get(description, "features");
    for (size_t i = 0; i < json_array_size(features); i++) {
        agui_config_declare_feature(config, json_string_value(json_array_get(features, i)));
    }
}

agui_config *layers_new_validation(const struct settings *lower, const struct settings *upper) {
    unsigned char key[16];
    json_t *description = layers_describe(lower, upper);
    agui_config *config =
        description && getentropy(key, sizeof key) == 0 ? agui_config_new() : NULL;
    if (config) {
        agui_config_set_hash_key(config, key);
        agui_config_set_profile(config, layers_giver_of("profile", lower, upper)->profile);
        agui_config_set_keepalive_window(
            config, layers_giver_of("keepalive-window", lower, upper)->keepalive_window);
        apply_lists(config, description);
        for (size_t limit = 0; agui_limit_at(limit); limit++) {
            const struct settings *giver =
                layers_giver_of(agui_limit_at(limit)->name, lower, upper);
            agui_config_set_limit(config, (agui_limit)limit, giver->limits[limit]);
        }
    }
    json_decref(description);
    return config;
}

bool layers_load(struct settings *settings, json_t *description, const char *origin) {
    *settings = (struct settings){.command = COMMAND_CHECK, .config_file = origin};
    for (size_t row = 0; row < setting_count(); row++) {
        json_t *value = json_object_get(description, setting_at(row).name);
        if (value && setting_at(row).is_layered && !setting_store_json(settings, row, value)) {
            return false;
        }
    }
    return settings_fill_defaults(settings);
}

bool layers_has_any(const struct settings *settings) {
    for (size_t row = 0; row < setting_count(); row++) {
        if (setting_at(row).is_layered && settings->sources[row] != SOURCE_DEFAULT) {
            return true;
        }
    }
    return false;
}
