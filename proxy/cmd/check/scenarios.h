/* Holds the conversations of --scenarios with an agent, and gives each a row in the report. */
#pragma once

#include "proxy/cmd/check/inspection.h"

/* It fails if the check cannot go on, as when the agent is out of reach before its first answer. A
 * failed scenario shows only in its row. */
bool scenarios_play(struct inspection *inspection, const char *url);
