/* What A2UI's catalogs demand of a string or a number, by the name of the property that holds it:
 * options, patterns, formats and bounds. All catalogs count for every surface, and all properties
 * of one name are taken for one. */
#pragma once

#include "core/catalog/config.h"

struct demands;

/* It starts with the official catalogs and those of `config`, which it borrows. NULL when out of
 * memory. */
struct demands *demands_new(const agui_config *config);
/* Accepts NULL. Returns false if memory ran out at any time. */
bool demands_free(struct demands *demands);

/* Copies the catalog. */
void demands_add_catalog(struct demands *demands, struct jvalue catalog);

/* Makes `name` the property that the two functions below speak of. Returns whether anything is
 * demanded of it. `value_bytes` pays for the work on its value. */
bool demands_select(struct demands *demands, struct slice name, size_t value_bytes);

/* Whether a catalog lists the value, or a function of that name if it is called here. */
bool demands_list(struct demands *demands, struct jvalue value);

/* Equal for values that meet and miss the same demands. 0 if a limit was met. */
fingerprint demands_verdicts(struct demands *demands, struct jvalue value);
