/* How the counters are laid out, for the files that write and read them. Each OS thread writes its
 * own shard, with no lock and no atomic addition; a reader adds the shards up. */
#pragma once

#include "proxy/observe/sinks.h"

typedef _Atomic uint64_t counter;

enum {
    OUTCOME_COUNT = AGUI_OUTCOME_PASSTHROUGH + 1,
    SEVERITY_COUNT = AGUI_SEVERITY_ERROR + 1,
    BUCKET_COUNT = 16,
};

enum histogram {
    HISTOGRAM_FIRST_EVENT,
    HISTOGRAM_EVENT_GAP,
    HISTOGRAM_RUN_DURATION,
    HISTOGRAM_COUNT,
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
    struct histogram_counters histograms[HISTOGRAM_COUNT];
    counter exchanges[OUTCOME_COUNT];
    counter failed_runs[OUTCOME_COUNT];
};

struct shard {
    counter open;
    counter *skips; /* by reason; the start of one allocation that the routes point into too */
    struct route_counters routes[MAX_LABELS];
};

struct metrics {
    struct shard *shards; /* by thread slot */
    size_t run_started_type;
    size_t run_finished_type;
    size_t run_error_type;
    size_t shard_count;
    const struct labels *labels;
    const agui_budget *budget;
    int64_t started_unix_ms;
    counter refusals[REFUSAL_COUNT];
    counter tallies[TALLY_COUNT];
    counter captures[CAPTURE_RESULT_COUNT];
};

/* Declares `total` as the sum of one counter over all shards. */
#define SUM(total, metrics, member)                                                                \
    uint64_t total = 0;                                                                            \
    for (size_t shard = 0; shard < (metrics)->shard_count; shard++) {                              \
        (total) += (metrics)->shards[shard].member;                                                \
    }
