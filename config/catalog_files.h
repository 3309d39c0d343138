/* Reads the files of --a2ui-catalog. This is apart from settings_load(), so that settings which are
 * only looked at, such as a capture's, open nothing. */
#pragma once

#include "config/settings.h"

/* Fills `catalogs` of the settings and of each route. It reads each path once, and `settings` owns
 * the texts. On failure `error` names the setting, the file and the place. */
bool catalog_files_read(struct settings *settings);
