/* The counters as the live page asks for them. */
#include "proxy/sinks/metrics/counters.h"

size_t metrics_label_count(const struct metrics *metrics) {
    return metrics->labels->count;
}

struct route_totals metrics_route_totals(const struct metrics *metrics, size_t label) {
    struct route_totals totals = {.name = metrics->labels->names[label],
                                  .uninferable_features = metrics->uninferable_features};
    for (size_t shard = 0; shard < metrics->shard_count; shard++) {
        const struct route_counters *counters = &metrics->shards[shard].routes[label];
        for (size_t feature = 0; feature < MAX_FEATURES; feature++) {
            totals.features[feature] += counters->features[feature];
        }
        totals.validated += counters->validated;
        for (size_t outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
            totals.exchanges += counters->exchanges[outcome];
        }
    }
    return totals;
}

uint64_t metrics_finding_total(const struct metrics *metrics, size_t label, size_t rule,
                               agui_severity severity) {
    SUM(total, metrics, routes[label].findings[rule * SEVERITY_COUNT + severity])
    return total;
}
