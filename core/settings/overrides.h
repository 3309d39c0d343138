/* Settings that override others: a route's over the global ones, or those of `check` over a
 * capture's. Of `overrides`, which may be NULL, only what was given counts. It replaces single
 * values, the catalogs and the severities of the rules that it names, and adds to other lists. */
#pragma once

#include "core/settings/settings.h"

#include <jansson.h>

/* The one of the two whose value of the named setting applies. */
const struct core_settings *overrides_pick(const char *name, const struct core_settings *base,
                                           const struct core_settings *overrides);

/* The rows of SCOPE_VALIDATION that are in force, as an object in the form of a config file, but
 * with digests in place of the catalogs' files. The caller releases it. NULL when out of memory. */
json_t *overrides_describe(const struct core_settings *base, const struct core_settings *overrides);

/* The validator's configuration, with a random hash key. The caller frees it. NULL when the host
 * has no memory or no random bytes to give. */
agui_config *overrides_new_validation(const struct core_settings *base,
                                      const struct core_settings *overrides);

/* Fills `settings` from a description and the defaults, passing over catalogs, and keys and rules
 * that this release does not know. `origin` is borrowed, for errors. They have no host. Call
 * core_settings_fini() either way. */
bool overrides_load(struct core_settings *settings, json_t *description, const char *origin);

/* The validator's configuration from the text of a capture's `settings`. What `overrides` gives
 * comes on top, and its features replace the capture's. A capture has no catalogs, so they are
 * `catalogs`. The caller frees it. On failure it is NULL, and `error` names the cause. */
agui_config *overrides_new_recorded(const agui_host *host, struct slice json,
                                    const struct core_settings *overrides,
                                    struct catalog_list catalogs, char error[SETTINGS_ERROR_BYTES]);

/* Whether any row of SCOPE_VALIDATION was given, other than the catalogs. */
bool overrides_has_any(const struct core_settings *settings);
