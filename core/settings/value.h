/* Turns the text of a value into its member of struct core_settings. */
#pragma once

#include "core/settings/settings.h"

/* Stores a copy of `text`, or adds it to a list. On failure, the error begins with `origin`. */
bool setting_store(struct core_settings *settings, size_t row, const char *text,
                   enum setting_source source, const char *origin);

/* Gives each row that no source has given its default. */
bool settings_fill_defaults(struct core_settings *settings);
