/* Reads a command's settings from all their sources. */
#pragma once

#include "config/settings.h"

enum settings_result { SETTINGS_OK, SETTINGS_BAD, SETTINGS_WANT_HELP, SETTINGS_WANT_VERSION };

/* Fills `settings` from the arguments (argv[0] is skipped), the environment, the config file and
 * the defaults. After SETTINGS_BAD, `error` names the setting and the fault; it quotes what the
 * user typed, unescaped. Call settings_fini() whatever the result. */
enum settings_result settings_load(struct settings *settings, enum command command, int argc,
                                   char **argv);
