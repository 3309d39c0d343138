/* The sink behind --capture. A thread of its own writes the files, so no stream waits for the disk.
 */
#pragma once

#include "proxy/observe/sinks.h"

extern const struct sink captures_sink;

/* Returns why --capture cannot be used, or NULL. */
const char *captures_prepare(const struct settings *settings);
