#include "core/settings/json_value.h"

#include "core/json/build.h"
#include "core/settings/table.h"
#include "core/settings/value.h"

enum { ORIGIN_BYTES = 256 };

static bool store_scalar(struct core_settings *settings, size_t row, const json_t *value,
                         const char *origin) {
    if (json_is_string(value)) {
        return setting_store(settings, row, json_string_value(value), SOURCE_FILE, origin);
    }
    enum setting_kind kind = setting_at(settings->table, row).kind;
    bool fits = json_is_boolean(value) ? kind == KIND_SWITCH : json_is_number(value);
    if (!fits || kind == KIND_TEXT) {
        const char *form =
            kind == KIND_SWITCH ? "true or false" : setting_at(settings->table, row).placeholder;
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
static bool store_pairs(struct core_settings *settings, size_t row, json_t *pairs,
                        const char *origin) {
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

bool setting_store_json(struct core_settings *settings, size_t row, json_t *value) {
    struct setting setting = setting_at(settings->table, row);
    char origin[ORIGIN_BYTES];
    snprintf(origin, sizeof origin, "%s in %s", setting.name, settings->config_file);
    if (setting.names_catalogs) {
        settings->sources[row] = SOURCE_FILE; /* so that a route's [] replaces the global list */
    } else if (setting.kind == KIND_LIST && json_is_object(value)) {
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

json_t *array_with_texts(json_t *array, const struct text_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        array = array_with(array, json_string_nocheck(list->items[i]));
    }
    return array;
}

json_t *setting_to_json(const struct core_settings *settings, size_t row) {
    const void *member = (const char *)settings + setting_at(settings->table, row).offset;
    const size_t *number = member;
    const struct address *address = member;
    const char *const *text = member;
    switch (setting_at(settings->table, row).kind) {
    case KIND_SWITCH:
        return json_boolean(*(const bool *)member);
    case KIND_NUMBER:
        return json_integer((json_int_t)*number);
    case KIND_SECONDS:
        return json_real((double)*(const agui_time *)member / 1e6);
    case KIND_ADDRESS:
        return json_sprintf("[%s]:%u", address->host, address->port);
    case KIND_LIST:
    case KIND_REPEATS:
        return array_with_texts(json_array(), member);
    case KIND_TEXT:
    case KIND_CHOICE:
        break;
    }
    return *text ? json_string_nocheck(*text) : json_null();
}
