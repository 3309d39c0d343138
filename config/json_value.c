#include "config/json_value.h"

#include "config/table.h"
#include "config/value.h"

enum { ORIGIN_BYTES = 256 };

static bool store_scalar(struct settings *settings, size_t row, const json_t *value,
                         const char *origin) {
    if (json_is_string(value)) {
        return setting_store(settings, row, json_string_value(value), SOURCE_FILE, origin);
    }
    enum setting_kind kind = setting_at(row).kind;
    bool fits = json_is_boolean(value) ? kind == KIND_SWITCH : json_is_number(value);
    if (!fits || kind == KIND_TEXT) {
        const char *form = kind == KIND_SWITCH ? "true or false" : setting_at(row).placeholder;
        return settings_fail(settings, "%s: the value has the wrong type for %s", origin, form);
    }
    char text[64] = "";
    if (json_is_real(value)) {
        snprintf(text, sizeof text, "%.15g", json_real_value(value)); /* 2.0 is a whole number */
    } else {
        json_dumpb(value, text, sizeof text - 1, JSON_ENCODE_ANY);
    }
    return setting_store(settings, row, text, SOURCE_FILE, origin);
}

/* {"a": "b"} stands for the item a=b. */
static bool store_pairs(struct settings *settings, size_t row, json_t *pairs, const char *origin) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(pairs, key, value) {
        if (!json_is_string(value)) {
            return settings_fail(settings, "%s: the value of \"%s\" is not a string", origin, key);
        }
        char item[ORIGIN_BYTES];
        snprintf(item, sizeof item, "%s=%s", key, json_string_value(value));
        if (!setting_store(settings, row, item, SOURCE_FILE, origin)) {
            return false;
        }
    }
    return true;
}

bool setting_store_json(struct settings *settings, size_t row, json_t *value) {
    struct setting setting = setting_at(row);
    char origin[ORIGIN_BYTES];
    snprintf(origin, sizeof origin, "%s in %s", setting.name, settings->config_file);
    if (setting.kind == KIND_LIST && json_is_object(value)) {
        return store_pairs(settings, row, value, origin);
    }
    if (!setting_is_list(&setting) || !json_is_array(value)) {
        return store_scalar(settings, row, value, origin);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!store_scalar(settings, row, json_array_get(value, i), origin)) {
            return false;
        }
    }
    return true;
}
