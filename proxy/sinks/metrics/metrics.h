/* The counters behind /metrics. Each worker writes its own shard, with no lock and no atomic
 * addition; a scrape adds the shards up. */
#pragma once

#include <agui/validate.h>
#include <stdio.h>

/* The first MAX_ROUTES paths that are claimed get a label; all others share this one. */
#define OTHER_ROUTE "other"
enum { MAX_ROUTES = 100, MAX_ROUTE_BYTES = 200 };
/* Names from the config file have labels of their own, this many over all reloads. */
enum { MAX_ROUTE_NAMES = 200 };

enum histogram {
    HISTOGRAM_FIRST_EVENT,
    HISTOGRAM_EVENT_GAP,
    HISTOGRAM_RUN_DURATION,
    HISTOGRAM_COUNT,
};

/* Why the proxy turned a request away. */
enum refusal { REFUSAL_BAD_REQUEST, REFUSAL_OVERLOAD, REFUSAL_TIMEOUT, REFUSAL_COUNT };

const char *refusal_name(enum refusal refusal);

/* What became of an exchange that was to be captured. From CAPTURE_TOO_LARGE on, it has no file. */
enum capture_result {
    CAPTURE_WHOLE,
    CAPTURE_CUT,
    CAPTURE_TOO_LARGE,
    CAPTURE_NO_MEMORY,
    CAPTURE_BACKLOG,
    CAPTURE_WRITE_FAILED,
    CAPTURE_RESULT_COUNT,
};

const char *capture_result_name(enum capture_result result);

struct metrics;
struct metrics_shard;
struct route_counters;

/* NULL when out of memory. */
struct metrics *metrics_new(size_t shards);
/* Accepts NULL. */
void metrics_free(struct metrics *metrics);

/* Borrows the budget for as long as scrapes go on. Call it before the first. */
void metrics_watch_budget(struct metrics *metrics, const agui_budget *budget);

/* These are for any thread. What they return lives as long as the metrics. */

/* `path` is printable ASCII. Returns its route, or that of OTHER_ROUTE. */
size_t metrics_find_route(struct metrics *metrics, const char *path, bool may_claim);
/* The same for a configured name, which no path can equal. */
size_t metrics_name_route(struct metrics *metrics, const char *name);
const char *metrics_route_name(const struct metrics *metrics, size_t route);
struct metrics_shard *metrics_shard(struct metrics *metrics, size_t index);
void metrics_count_capture(struct metrics *metrics, enum capture_result result);

/* Prometheus's text format, version 0.0.4. */
void metrics_print(const struct metrics *metrics, uint64_t log_lines_dropped, FILE *out);

/* These are for the one thread that owns the shard. */

struct route_counters *metrics_route_counters(struct metrics_shard *shard, size_t route);
void metrics_count_open(struct metrics_shard *shard, int change);
void metrics_count_skip(struct metrics_shard *shard, size_t reason);
void metrics_count_refusal(struct metrics_shard *shard, enum refusal refusal);
void metrics_count_exchange(struct route_counters *counters, agui_outcome outcome);
void metrics_count_event(struct route_counters *counters, size_t type);
void metrics_count_findings(struct route_counters *counters, const agui_rule *rule,
                            agui_severity severity, uint64_t count);
void metrics_observe(struct route_counters *counters, enum histogram histogram, agui_time duration);
