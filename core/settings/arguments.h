/* Reads a command's flags and operands. */
#pragma once

#include "core/settings/settings.h"

enum settings_result { SETTINGS_OK, SETTINGS_BAD, SETTINGS_WANT_HELP, SETTINGS_WANT_VERSION };

/* The operands are borrowed. After SETTINGS_BAD, `error` names the setting and the fault; it quotes
 * what the user typed, unescaped. */
enum settings_result arguments_read(struct core_settings *settings, size_t count,
                                    const char *const arguments[]);
