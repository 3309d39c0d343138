/* The sink that counts, for /metrics. */
#pragma once

#include "proxy/sinks/metrics/counters.h"

#include <stdio.h>

extern const struct sink metrics_sink;

/* Prometheus's text format, version 0.0.4. For any thread. */
void metrics_print(const struct metrics *metrics, uint64_t log_lines_dropped, FILE *out);
