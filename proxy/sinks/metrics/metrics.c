#include "proxy/sinks/metrics/store.h"

#include "proxy/system/clock.h"

#include <stdlib.h>
#include <string.h>

const agui_time bucket_bounds[BUCKET_COUNT] = {
    5 * MILLISECOND,    10 * MILLISECOND,  25 * MILLISECOND, 50 * MILLISECOND,
    100 * MILLISECOND,  250 * MILLISECOND, SECOND / 2,       SECOND,
    2500 * MILLISECOND, 5 * SECOND,        10 * SECOND,      30 * SECOND,
    60 * SECOND,        120 * SECOND,      300 * SECOND,     INT64_MAX,
};

const char *refusal_name(enum refusal refusal) {
    static const char *const names[REFUSAL_COUNT] = {"bad_request", "overload", "timeout"};
    return names[refusal];
}

const char *capture_result_name(enum capture_result result) {
    static const char *const names[CAPTURE_RESULT_COUNT] = {"whole",     "cut",     "too_large",
                                                            "no_memory", "backlog", "write_failed"};
    return names[result];
}

static bool shard_init(struct metrics_shard *shard) {
    size_t types = agui_event_type_count();
    size_t per_route = types + agui_rule_count() * SEVERITY_COUNT;
    shard->skips = calloc(agui_skip_reason_count() + ROUTE_SLOTS * per_route, sizeof(counter));
    for (size_t route = 0; shard->skips && route < ROUTE_SLOTS; route++) {
        shard->routes[route].events = shard->skips + agui_skip_reason_count() + route * per_route;
        shard->routes[route].findings = shard->routes[route].events + types;
    }
    return shard->skips != NULL;
}

struct metrics *metrics_new(size_t shards) {
    struct metrics *metrics = calloc(1, sizeof *metrics);
    if (!metrics) {
        return NULL;
    }
    pthread_mutex_init(&metrics->claim_lock, NULL);
    metrics->started_unix_ms = clock_unix_ms();
    memcpy(metrics->route_names[0], OTHER_ROUTE, sizeof OTHER_ROUTE);
    metrics->route_count = 1;
    metrics->free_path_labels = MAX_ROUTES;
    metrics->free_name_labels = MAX_ROUTE_NAMES;
    metrics->shards = calloc(shards, sizeof *metrics->shards);
    bool good = metrics->shards != NULL;
    while (good && metrics->shard_count < shards) {
        good = shard_init(&metrics->shards[metrics->shard_count++]);
    }
    if (!good) {
        metrics_free(metrics);
        return NULL;
    }
    return metrics;
}

void metrics_free(struct metrics *metrics) {
    if (!metrics) {
        return;
    }
    for (size_t i = 0; metrics->shards && i < metrics->shard_count; i++) {
        free(metrics->shards[i].skips);
    }
    free(metrics->shards);
    pthread_mutex_destroy(&metrics->claim_lock);
    free(metrics);
}

void metrics_watch_budget(struct metrics *metrics, const agui_budget *budget) {
    metrics->budget = budget;
}

static size_t look_up(const struct metrics *metrics, const char *path) {
    for (size_t route = metrics->route_count - 1; route > 0; route--) {
        if (strcmp(metrics->route_names[route], path) == 0) {
            return route;
        }
    }
    return 0;
}

static size_t claim(struct metrics *metrics, const char *label, size_t *free_labels) {
    pthread_mutex_lock(&metrics->claim_lock);
    size_t route = look_up(metrics, label);
    if (!route && *free_labels) {
        --*free_labels;
        route = metrics->route_count;
        snprintf(metrics->route_names[route], sizeof metrics->route_names[route], "%s", label);
        metrics->route_count++;
    }
    pthread_mutex_unlock(&metrics->claim_lock);
    return route;
}

size_t metrics_find_route(struct metrics *metrics, const char *path, bool may_claim) {
    size_t route = look_up(metrics, path);
    if (route || !may_claim || strlen(path) > MAX_ROUTE_BYTES) {
        return route;
    }
    return claim(metrics, path, &metrics->free_path_labels);
}

size_t metrics_name_route(struct metrics *metrics, const char *name) {
    return claim(metrics, name, &metrics->free_name_labels);
}

void metrics_count_capture(struct metrics *metrics, enum capture_result result) {
    metrics->captures[result]++;
}

const char *metrics_route_name(const struct metrics *metrics, size_t route) {
    return metrics->route_names[route];
}

struct metrics_shard *metrics_shard(struct metrics *metrics, size_t index) {
    return &metrics->shards[index];
}

struct route_counters *metrics_route_counters(struct metrics_shard *shard, size_t route) {
    return &shard->routes[route];
}

/* A load and a store are enough, with one writer. */
static void add(counter *total, uint64_t amount) {
    uint64_t before = atomic_load_explicit(total, memory_order_relaxed);
    atomic_store_explicit(total, before + amount, memory_order_relaxed);
}

void metrics_count_open(struct metrics_shard *shard, int change) {
    add(&shard->open, (uint64_t)change);
}

void metrics_count_skip(struct metrics_shard *shard, size_t reason) {
    add(&shard->skips[reason], 1);
}

void metrics_count_refusal(struct metrics_shard *shard, enum refusal refusal) {
    add(&shard->refusals[refusal], 1);
}

void metrics_count_exchange(struct route_counters *counters, agui_outcome outcome) {
    add(&counters->exchanges[outcome], 1);
}

void metrics_count_event(struct route_counters *counters, size_t type) {
    add(&counters->events[type], 1);
}

void metrics_count_findings(struct route_counters *counters, const agui_rule *rule,
                            agui_severity severity, uint64_t count) {
    add(&counters->findings[rule->index * SEVERITY_COUNT + severity], count);
}

void metrics_observe(struct route_counters *counters, enum histogram histogram,
                     agui_time duration) {
    struct histogram_counters *into = &counters->histograms[histogram];
    size_t bucket = 0;
    while (duration > bucket_bounds[bucket]) {
        bucket++;
    }
    add(&into->buckets[bucket], 1);
    if (duration > 0) {
        add(&into->sum, (uint64_t)duration);
    }
}
