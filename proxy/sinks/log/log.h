/* The sink that writes to standard output. No thread ever waits for the reader. */
#pragma once

#include "proxy/observe/sinks.h"

extern const struct sink log_sink;

struct log;

struct log_startup {
    const char *listen;
    const char *admin;
    const char *upstream;
    size_t workers;
    size_t max_connections;
};

/* Written at any --log-level, since it may be the only place that names the ports. */
void log_startup(struct log *log, const struct log_startup *startup);

uint64_t log_dropped(const struct log *log);
