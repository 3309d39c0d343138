#pragma once

#include "proxy/observe/sinks.h"

/* Every sink that `serve` has, and then NULL. */
extern const struct sink *const SINK_TABLE[];
