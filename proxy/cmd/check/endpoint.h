/* A live agent as the target: one POST, judged with real timing. */
#pragma once

#include "proxy/cmd/check/inspection.h"

bool endpoint_inspect(struct inspection *inspection, const char *url);
