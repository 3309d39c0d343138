/* Holds the conversations of --scenarios with an agent, and gives each a row in the report. */
#pragma once

#include "proxy/cmd/check/inspection.h"

/* It fails only if the agent answers no request at all. */
bool scenarios_play(struct inspection *inspection, const char *url);
