/* Tells the user what a rule's example does, and what it takes for the fault to show. */
#pragma once

#include "proxy/cmd/mock/collection.h"

#include <jansson.h>

/* Prints to standard output. `collection` has the scenario's exchanges, and no others. */
void example_print_notes(const agui_rule *rule, const json_t *scenario,
                         const struct collection *collection, double speed);
