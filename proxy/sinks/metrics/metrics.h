/* The sink that counts, for /metrics and for the totals of the live page. */
#pragma once

#include "proxy/observe/sinks.h"

#include <stdio.h>

extern const struct sink metrics_sink;

struct metrics;

/* These are for any thread. */

/* Prometheus's text format, version 0.0.4. */
void metrics_print(const struct metrics *metrics, uint64_t log_lines_dropped, FILE *out);

/* Since the start, whatever the history has dropped. */
struct route_totals {
    const char *name;
    uint64_t exchanges;
    uint64_t validated;
    uint64_t features[MAX_FEATURES]; /* exchanges that exercised each */
    uint16_t uninferable_features;   /* a bit each, from the latest exchange of any route */
};

size_t metrics_label_count(const struct metrics *metrics);
struct route_totals metrics_route_totals(const struct metrics *metrics, size_t label);
uint64_t metrics_finding_total(const struct metrics *metrics, size_t label, size_t rule,
                               agui_severity severity);
