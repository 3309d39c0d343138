/* How the counters are laid out, for the two files that write and read them. */
#pragma once

#include "proxy/sinks/metrics/metrics.h"

#include <pthread.h>
#include <stdatomic.h>

typedef _Atomic uint64_t counter;

enum {
    OUTCOME_COUNT = AGUI_OUTCOME_PASSTHROUGH + 1,
    SEVERITY_COUNT = AGUI_SEVERITY_ERROR + 1,
    BUCKET_COUNT = 16,
    ROUTE_SLOTS = 1 + MAX_ROUTES + MAX_ROUTE_NAMES, /* OTHER_ROUTE comes first */
};

/* The upper bounds of the buckets; the last one has none. */
extern const agui_time bucket_bounds[BUCKET_COUNT];

struct histogram_counters {
    counter sum; /* in microseconds */
    counter buckets[BUCKET_COUNT];
};

struct route_counters {
    counter *events;   /* by type */
    counter *findings; /* by rule, then severity */
    counter exchanges[OUTCOME_COUNT];
    struct histogram_counters histograms[HISTOGRAM_COUNT];
};

struct metrics_shard {
    counter open;
    counter refusals[REFUSAL_COUNT];
    counter *skips; /* by reason; the start of one allocation that the routes point into too */
    struct route_counters routes[ROUTE_SLOTS];
};

struct metrics {
    size_t shard_count;
    struct metrics_shard *shards;
    int64_t started_unix_ms;
    const agui_budget *budget; /* or NULL */
    counter captures[CAPTURE_RESULT_COUNT];

    /* Names are only added, under the lock, and published by the count. */
    pthread_mutex_t claim_lock;
    size_t free_path_labels;
    size_t free_name_labels;
    atomic_size_t route_count;
    char route_names[ROUTE_SLOTS][MAX_ROUTE_BYTES + 1];
};
