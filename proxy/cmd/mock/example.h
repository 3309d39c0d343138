/* A rule's failing example as the mock agent's exchanges. */
#pragma once

#include "proxy/cmd/mock/collection.h"

#include <jansson.h>

/* The scenario, in the form of spec/fixtures/README.md. The caller releases it. NULL when out of
 * memory. */
json_t *example_of(const agui_rule *rule);

/* Adds the scenario's earlier exchanges, and then its own. False when out of memory. */
bool example_load(struct collection *collection, const agui_rule *rule, const json_t *scenario);
