/* The A2UI catalogs that have been read, and what a capture records of them: ids and digests. It
 * has no path, so it tells nothing of the machine and can lead no reader to a file. */
#pragma once

#include "core/settings/settings.h"

#include <jansson.h>

/* The member of a capture's `settings`. */
#define RECORDED_CATALOGS "a2ui-catalog-digests"

/* White space between tokens does not count, so that a checkout with other line ends has the same
 * digest. It tells versions apart, and is no proof against forgery. False when out of memory. */
bool catalog_digest(struct slice json, char digest[CATALOG_DIGEST_BYTES]);

/* NULL if none has that id. */
const struct a2ui_catalog *catalogs_find(struct catalog_list list, struct slice id);

/* Gives the configuration a copy of each. False when out of memory. */
bool catalogs_supply(struct catalog_list list, agui_config *config);

/* The value of RECORDED_CATALOGS, as a new reference; NULL when out of memory. */
json_t *catalogs_describe(struct catalog_list list);

/* How the catalogs of a replay compare with those that its capture was judged with. */
struct catalog_comparison {
    bool is_same;
    char lack[SETTINGS_ERROR_BYTES]; /* what is missing, or empty; it quotes the capture */
};

/* `recorded_settings` is the text of a capture's `settings`. */
struct catalog_comparison catalogs_compare(struct catalog_list list,
                                           struct slice recorded_settings);
