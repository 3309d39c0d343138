#pragma once

#include "proxy/cmd/check/inspection.h"

/* Checks the agent at `url`: with the inspection's scenarios, or else with one run. */
bool agent_inspect(struct inspection *inspection, const char *url);
