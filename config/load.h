/* Reads a command's settings from all their sources. */
#pragma once

#include "config/settings.h"
#include "core/settings/arguments.h"

/* Fills `settings` from the arguments (argv[0] is skipped), the environment, the config file and
 * the defaults. The result is as for arguments_read(). Call settings_fini() whatever it is. */
enum settings_result settings_load(struct settings *settings, const agui_host *host,
                                   enum command command, int argc, char **argv);

/* As catalog_files_read(), for the settings and each of their routes. */
bool settings_read_catalogs(struct settings *settings);
