/* The sink behind the live page: the record of each exchange, in SQLite. Workers only put records
 * in a list; a thread of its own writes them in batches. query.h reads it. */
#pragma once

#include "proxy/observe/sinks.h"

struct history;

extern const struct sink history_sink;

/* Whether the proxy can start with these settings, and if not, why. It may take seconds. */
bool history_prepare(const struct settings *settings, char error[SETTINGS_ERROR_BYTES]);

/* Once the log has begun: says so if the file could not be opened. Accepts NULL. */
void history_announce(struct history *history);
