/* A setting's value in JSON, as a config file, a route or a capture has it. */
#pragma once

#include "core/settings/settings.h"

#include <jansson.h>

/* As setting_store(). `value` is borrowed. Errors say that it stands in `config_file`. */
bool setting_store_json(struct core_settings *settings, size_t row, json_t *value);

/* A new reference, or NULL when out of memory. Text that was not given is JSON's null. */
json_t *setting_to_json(const struct core_settings *settings, size_t row);
/* As array_with(), for each item of the list. */
json_t *array_with_texts(json_t *array, const struct text_list *list);
