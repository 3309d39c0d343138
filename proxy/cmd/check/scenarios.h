/* Holds the conversations of --scenarios with an agent, and gives each a row in the report. */
#pragma once

#include "core/readers/inspection.h"

#include <jansson.h>

/* It fails if the check cannot go on, as when the agent is out of reach before its first answer. A
 * failed scenario shows only in its row. */
bool scenarios_play(struct inspection *inspection, json_t *selection, const char *url);
