/* Validation settings in two layers: a route's on top of the global ones, or those of `check` on
 * top of a capture's. Of the upper layer only what was given counts. It replaces single values and
 * the severities of the rules that it names, and adds features. It may be NULL. */
#pragma once

#include "config/settings.h"

#include <jansson.h>

/* The one of the two whose value of the named setting applies. `upper` may be NULL. */
const struct settings *layers_giver_of(const char *name, const struct settings *lower,
                                       const struct settings *upper);

/* The validator's configuration, with a random hash key. The caller frees it. NULL when the system
 * has no memory or no random bytes to give. */
agui_config *layers_new_validation(const struct settings *lower, const struct settings *upper);

/* What is in force, as an object in the form of a config file. NULL when out of memory. */
json_t *layers_describe(const struct settings *lower, const struct settings *upper);

/* Fills `settings` from such an object and the defaults. Keys and rules that this release does not
 * know are passed over. `origin` is borrowed, for errors. Call settings_fini() whatever the result.
 */
bool layers_load(struct settings *settings, json_t *description, const char *origin);

/* Whether any validation setting was given. */
bool layers_has_any(const struct settings *settings);
