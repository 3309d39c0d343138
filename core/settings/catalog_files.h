/* Reads the files of --a2ui-catalog. This is a step of its own, so that settings which are only
 * looked at, such as a capture's, open nothing. */
#pragma once

#include "core/settings/settings.h"

/* Fills `catalogs` of the settings and of each of the `count` overrides. It reads each path once,
 * and `settings` owns the texts. On failure `error` names the setting, the file and the place. */
bool catalog_files_read(struct core_settings *settings, struct core_settings *const overrides[],
                        size_t count);
