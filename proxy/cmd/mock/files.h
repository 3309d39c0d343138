/* Captures, recordings and exports as the mock agent's exchanges. */
#pragma once

#include "config/settings.h"
#include "proxy/cmd/mock/collection.h"

/* Adds the exchanges of the operands: at least one. Returns 0, or EXIT_TROUBLE after saying why. */
int files_load(struct collection *collection, const struct settings *settings);
