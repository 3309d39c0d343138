/* Stores a value in JSON, from a config file, a route or a capture, in its member. */
#pragma once

#include "config/settings.h"

#include <jansson.h>

/* As setting_store(). `value` is borrowed. Errors say that it stands in `config_file`. */
bool setting_store_json(struct settings *settings, size_t row, json_t *value);
