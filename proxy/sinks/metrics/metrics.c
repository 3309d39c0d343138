#include "proxy/sinks/metrics/metrics.h"

#include "proxy/record/verdict.h"

#include <stdlib.h>

const agui_time bucket_bounds[BUCKET_COUNT] = {
    5 * MILLISECOND,    10 * MILLISECOND,  25 * MILLISECOND, 50 * MILLISECOND,
    100 * MILLISECOND,  250 * MILLISECOND, SECOND / 2,       SECOND,
    2500 * MILLISECOND, 5 * SECOND,        10 * SECOND,      30 * SECOND,
    60 * SECOND,        120 * SECOND,      300 * SECOND,     INT64_MAX,
};

struct memo {
    agui_time run_started_at; /* 0 outside a run */
    bool has_skip;
};

static bool shard_init(struct shard *shard) {
    size_t types = agui_event_type_count();
    size_t per_route = types + agui_rule_count() * SEVERITY_COUNT;
    shard->skips = calloc(agui_skip_reason_count() + MAX_LABELS * per_route, sizeof(counter));
    for (size_t route = 0; shard->skips && route < MAX_LABELS; route++) {
        shard->routes[route].events = shard->skips + agui_skip_reason_count() + route * per_route;
        shard->routes[route].findings = shard->routes[route].events + types;
    }
    return shard->skips != NULL;
}

static size_t event_type(const char *name) {
    size_t type = 0;
    while (type < agui_event_type_count() && strcmp(agui_event_type_name(type), name) != 0) {
        type++;
    }
    return type;
}

static bool start(void *sink, const struct sink_setup *setup) {
    struct metrics *metrics = sink;
    *metrics = (struct metrics){
        .shards = calloc(setup->thread_slots, sizeof *metrics->shards),
        .run_started_type = event_type("RUN_STARTED"),
        .run_finished_type = event_type("RUN_FINISHED"),
        .run_error_type = event_type("RUN_ERROR"),
        .labels = setup->labels,
        .budget = setup->budget,
        .started_unix_ms = clock_unix_ms(),
    };
    bool good = metrics->shards != NULL;
    while (good && metrics->shard_count < setup->thread_slots) {
        good = shard_init(&metrics->shards[metrics->shard_count++]);
    }
    return good;
}

static void stop(void *sink) {
    struct metrics *metrics = sink;
    for (size_t i = 0; i < metrics->shard_count; i++) {
        free(metrics->shards[i].skips);
    }
    free(metrics->shards);
}

static struct shard *shard_of(const struct sink_call *call) {
    return &((struct metrics *)call->sink)->shards[call->record->thread_slot];
}

static struct route_counters *counters_of(const struct sink_call *call) {
    return &shard_of(call)->routes[call->record->state.route_label];
}

/* A load and a store are enough, with one writer. */
static void add(counter *total, uint64_t amount) {
    uint64_t before = atomic_load_explicit(total, memory_order_relaxed);
    atomic_store_explicit(total, before + amount, memory_order_relaxed);
}

static void add_duration(struct histogram_counters *histogram, agui_time duration) {
    size_t bucket = 0;
    while (duration > bucket_bounds[bucket]) {
        bucket++;
    }
    add(&histogram->buckets[bucket], 1);
    if (duration > 0) {
        add(&histogram->sum, (uint64_t)duration);
    }
}

static void on_open(const struct sink_call *call) {
    add(&shard_of(call)->open, 1);
}

static void on_event(const struct sink_call *call, const struct timed_event *event) {
    const struct metrics *metrics = call->sink;
    struct memo *memo = call->memo;
    struct route_counters *counters = counters_of(call);
    add(&counters->events[event->type], 1);
    if (call->record->state.summary.replay) {
        return;
    }
    bool is_first = call->record->timeline.events == 1;
    add_duration(&counters->histograms[is_first ? HISTOGRAM_FIRST_EVENT : HISTOGRAM_EVENT_GAP],
                 event->wait);
    if (event->type == metrics->run_started_type) {
        memo->run_started_at = event->at;
    } else if ((event->type == metrics->run_finished_type ||
                event->type == metrics->run_error_type) &&
               memo->run_started_at) {
        add_duration(&counters->histograms[HISTOGRAM_RUN_DURATION],
                     event->at - memo->run_started_at);
        memo->run_started_at = 0;
    }
}

static void count_findings(const struct sink_call *call, const agui_rule *rule,
                           agui_severity severity, uint64_t count) {
    add(&counters_of(call)->findings[rule->index * SEVERITY_COUNT + severity], count);
}

static void on_finding(const struct sink_call *call, const agui_finding *finding) {
    count_findings(call, finding->rule, finding->severity, 1);
}

static void on_skip(const struct sink_call *call, size_t reason, const char *detail) {
    (void)detail;
    ((struct memo *)call->memo)->has_skip = true;
    add(&shard_of(call)->skips[reason], 1);
}

/* No event ends the silence of a run that hangs. After a skip, events may have gone unseen. */
static void add_final_silence(const struct sink_call *call) {
    const struct record *record = call->record;
    const agui_summary *summary = &record->state.summary;
    const struct memo *memo = call->memo;
    bool is_cut_short =
        summary->outcome == AGUI_OUTCOME_TRUNCATED || summary->outcome == AGUI_OUTCOME_CLIENT_ABORT;
    bool awaits_events = memo->run_started_at || (is_run_request(summary) && !summary->events);
    if (is_cut_short && awaits_events && !summary->replay && !memo->has_skip) {
        add_duration(&counters_of(call)->histograms[HISTOGRAM_EVENT_GAP],
                     record->state.ended_at - record->quiet_since);
    }
}

static void on_close(const struct sink_call *call) {
    const agui_summary *summary = &call->record->state.summary;
    add(&counters_of(call)->exchanges[summary->outcome], 1);
    if (run_has_failed(summary)) {
        add(&counters_of(call)->failed_runs[summary->outcome], 1);
    }
    add_final_silence(call);
    add(&shard_of(call)->open, (uint64_t)-1);
}

/* These three are rare, and may come from a thread that has no shard. */

static void on_done(const struct sink_call *call) {
    enum capture_result result = call->record->state.capture_result;
    if (result != CAPTURE_NOT_DUE) {
        ((struct metrics *)call->sink)->captures[result]++;
    }
}

static void on_refusal(void *sink, enum refusal refusal) {
    ((struct metrics *)sink)->refusals[refusal]++;
}

static void on_tally(void *sink, enum tally tally, uint64_t count) {
    ((struct metrics *)sink)->tallies[tally] += count;
}

const struct sink metrics_sink = {
    .state_bytes = sizeof(struct metrics),
    .memo_bytes = sizeof(struct memo),
    .start = start,
    .stop = stop,
    .open = on_open,
    .event = on_event,
    .finding = on_finding,
    .unreported = count_findings,
    .skip = on_skip,
    .close = on_close,
    .done = on_done,
    .refusal = on_refusal,
    .tally = on_tally,
};
