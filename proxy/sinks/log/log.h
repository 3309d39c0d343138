/* The sink that writes to standard output. No thread ever waits for the reader. */
#pragma once

#include "proxy/observe/sinks.h"
#include "proxy/sinks/log/entry.h"

extern const struct sink log_sink;

struct log;

/* Written at any --log-level, since it may be the only place that names the ports. */
void log_startup(struct log *log, const struct log_startup *startup);

uint64_t log_dropped(const struct log *log);
