/* The table of metrics, and their text for Prometheus. docs/metrics.md is tested against it. */
#include "proxy/sinks/metrics/metrics.h"

#include "core/base/slice.h"
#include "proxy/record/verdict.h"
#include "proxy/sinks/metrics/process.h"
#include "proxy/system/clock.h"

#include <inttypes.h>

struct scrape {
    FILE *out;
    const struct metrics *metrics;
    const struct family *family;
    size_t route;
    char route_label[2 * MAX_LABEL_BYTES + 1];

    struct process_figures process;
    double started_seconds;
    double log_lines_dropped;
    double history_captures_lost;
    double spans_exported;
    double open_exchanges;
    double validation_bytes;
};

struct family {
    const char *name;
    const char *type;
    const char *help;
    void (*print)(const struct scrape *scrape);
    bool is_by_route; /* `print` is called for each */
    size_t which;     /* for `print`: a histogram, or the offset of a figure */
};

static void print_findings(const struct scrape *scrape) {
    for (size_t cell = 0; cell < agui_rule_count() * SEVERITY_COUNT; cell++) {
        SUM(total, scrape->metrics, routes[scrape->route].findings[cell])
        if (total) {
            fprintf(scrape->out, "%s{rule=\"%s\",severity=\"%s\",route=\"%s\"} %" PRIu64 "\n",
                    scrape->family->name, agui_rule_at(cell / SEVERITY_COUNT)->id,
                    agui_severity_name((agui_severity)(cell % SEVERITY_COUNT)), scrape->route_label,
                    total);
        }
    }
}

static void print_symptoms(const struct scrape *scrape) {
    for (size_t i = 0; i < agui_rule_count(); i++) {
        const agui_rule *rule = agui_rule_at(i);
        uint64_t total = 0;
        for (size_t severity = 0; rule->is_symptom && severity < SEVERITY_COUNT; severity++) {
            SUM(count, scrape->metrics,
                routes[scrape->route].findings[i * SEVERITY_COUNT + severity])
            total += count;
        }
        if (total) {
            fprintf(scrape->out, "%s{rule=\"%s\",route=\"%s\"} %" PRIu64 "\n", scrape->family->name,
                    rule->id, scrape->route_label, total);
        }
    }
}

/* Zeroes are printed too, so that increase() sees the first of a kind. */
static void print_by_outcome(const struct scrape *scrape, agui_outcome outcome, uint64_t total) {
    fprintf(scrape->out, "%s{route=\"%s\",outcome=\"%s\"} %" PRIu64 "\n", scrape->family->name,
            scrape->route_label, agui_outcome_name(outcome), total);
}

static void print_exchanges(const struct scrape *scrape) {
    for (size_t outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        SUM(total, scrape->metrics, routes[scrape->route].exchanges[outcome])
        print_by_outcome(scrape, (agui_outcome)outcome, total);
    }
}

static void print_failed_runs(const struct scrape *scrape) {
    for (size_t outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        if (outcome_is_failure((agui_outcome)outcome)) {
            SUM(total, scrape->metrics, routes[scrape->route].failed_runs[outcome])
            print_by_outcome(scrape, (agui_outcome)outcome, total);
        }
    }
}

static void print_events(const struct scrape *scrape) {
    for (size_t type = 0; type < agui_event_type_count(); type++) {
        SUM(total, scrape->metrics, routes[scrape->route].events[type])
        if (total) {
            fprintf(scrape->out, "%s{route=\"%s\",type=\"%s\"} %" PRIu64 "\n", scrape->family->name,
                    scrape->route_label, agui_event_type_name(type), total);
        }
    }
}

static void print_by_reason(const struct scrape *scrape, const char *reason, uint64_t total) {
    fprintf(scrape->out, "%s{reason=\"%s\"} %" PRIu64 "\n", scrape->family->name, reason, total);
}

static void print_skips(const struct scrape *scrape) {
    for (size_t reason = 0; reason < agui_skip_reason_count(); reason++) {
        SUM(total, scrape->metrics, skips[reason])
        print_by_reason(scrape, agui_skip_reason_name(reason), total);
    }
}

static void print_refusals(const struct scrape *scrape) {
    for (enum refusal refusal = 0; refusal < REFUSAL_COUNT; refusal++) {
        print_by_reason(scrape, refusal_name(refusal), scrape->metrics->refusals[refusal]);
    }
}

static void print_captures(const struct scrape *scrape) {
    for (enum capture_result result = CAPTURE_WHOLE; result < CAPTURE_TOO_LARGE; result++) {
        fprintf(scrape->out, "%s{result=\"%s\"} %" PRIu64 "\n", scrape->family->name,
                capture_result_name(result), scrape->metrics->captures[result]);
    }
}

static void print_lost_captures(const struct scrape *scrape) {
    for (enum capture_result result = CAPTURE_TOO_LARGE; result < CAPTURE_RESULT_COUNT; result++) {
        print_by_reason(scrape, capture_result_name(result), scrape->metrics->captures[result]);
    }
}

static void print_lost_history(const struct scrape *scrape) {
    const counter *tallies = scrape->metrics->tallies;
    print_by_reason(scrape, "backlog", tallies[TALLY_HISTORY_BACKLOG]);
    print_by_reason(scrape, "write_failed", tallies[TALLY_HISTORY_WRITE_FAILED]);
}

static void print_dropped_spans(const struct scrape *scrape) {
    const counter *tallies = scrape->metrics->tallies;
    print_by_reason(scrape, "limit", tallies[TALLY_SPANS_LIMIT]);
    print_by_reason(scrape, "backlog", tallies[TALLY_SPANS_BACKLOG]);
    print_by_reason(scrape, "export_failed", tallies[TALLY_SPANS_EXPORT_FAILED]);
}

static void print_histogram(const struct scrape *scrape) {
    const char *name = scrape->family->name;
    const char *route = scrape->route_label;
    size_t which = scrape->family->which;
    uint64_t count = 0;
    for (size_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        SUM(total, scrape->metrics, routes[scrape->route].histograms[which].buckets[bucket])
        count += total;
        char bound[16] = "+Inf";
        if (bucket + 1 < BUCKET_COUNT) {
            snprintf(bound, sizeof bound, "%g", (double)bucket_bounds[bucket] / SECOND);
        }
        fprintf(scrape->out, "%s_bucket{route=\"%s\",le=\"%s\"} %" PRIu64 "\n", name, route, bound,
                count);
    }
    SUM(sum, scrape->metrics, routes[scrape->route].histograms[which].sum)
    fprintf(scrape->out, "%s_sum{route=\"%s\"} %.6f\n", name, route, (double)sum / SECOND);
    fprintf(scrape->out, "%s_count{route=\"%s\"} %" PRIu64 "\n", name, route, count);
}

static void print_build(const struct scrape *scrape) {
    fprintf(scrape->out, "%s{version=\"%s\"} 1\n", scrape->family->name, agui_version());
}

static void print_figure(const struct scrape *scrape) {
    double figure = 0;
    memcpy(&figure, (const char *)scrape + scrape->family->which, sizeof figure);
    if (figure >= 0) {
        fprintf(scrape->out, "%s %.15g\n", scrape->family->name, figure);
    }
}

#define FIGURE(member) print_figure, false, offsetof(struct scrape, member)

/* clang-format off */
static const struct family families[] = {
    {"agui_findings_total", "counter", "Findings, logged or not.", print_findings, true, 0},
    {"agui_symptoms_total", "counter", "The findings that are symptoms, of any severity.",
     print_symptoms, true, 0},
    {"agui_exchanges_total", "counter", "Exchanges that have ended.", print_exchanges, true, 0},
    {"agui_runs_failed_total", "counter", "The exchanges that asked for a run, which failed.",
     print_failed_runs, true, 0},
    {"agui_events_total", "counter", "Events validated.", print_events, true, 0},
    {"agui_first_event_seconds", "histogram",
     "Time from sending the request to the first event.",
     print_histogram, true, HISTOGRAM_FIRST_EVENT},
    {"agui_event_gap_seconds", "histogram",
     "Time between two events, or from the last to the end of a run that was cut short.",
     print_histogram, true, HISTOGRAM_EVENT_GAP},
    {"agui_run_duration_seconds", "histogram",
     "Time from RUN_STARTED to RUN_FINISHED or RUN_ERROR.",
     print_histogram, true, HISTOGRAM_RUN_DURATION},
    {"agui_streams_active", "gauge", "Exchanges that are open now, AG-UI or not.",
     FIGURE(open_exchanges)},
    {"agui_validation_skipped_total", "counter",
     "Exchanges in which something went unjudged, once for each reason.", print_skips, false, 0},
    {"agui_validation_memory_bytes", "gauge",
     "Estimated memory of all validation, which max-validation-bytes bounds.",
     FIGURE(validation_bytes)},
    {"agui_requests_refused_total", "counter",
     "Requests that the proxy itself turned away or timed out.", print_refusals, false, 0},
    {"agui_captures_total", "counter", "Captures written.", print_captures, false, 0},
    {"agui_captures_failed_total", "counter", "Captures that were due and could not be written.",
     print_lost_captures, false, 0},
    {"agui_history_lost_total", "counter", "Exchanges that the history could not store.",
     print_lost_history, false, 0},
    {"agui_history_captures_lost_total", "counter",
     "Exchanges that were to be recorded, and that the history has without their capture.",
     FIGURE(history_captures_lost)},
    {"agui_spans_exported_total", "counter", "Spans that the collector accepted.",
     FIGURE(spans_exported)},
    {"agui_spans_dropped_total", "counter", "Spans that did not reach the collector.",
     print_dropped_spans, false, 0},
    {"agui_log_dropped_total", "counter", "Log lines lost to a slow or absent reader.",
     FIGURE(log_lines_dropped)},
    {"agui_build_info", "gauge", "Always 1; the label gives the version.", print_build, false, 0},
    {"process_cpu_seconds_total", "counter", "User and system CPU time.",
     FIGURE(process.cpu_seconds)},
    {"process_resident_memory_bytes", "gauge", "Resident memory.", FIGURE(process.resident_bytes)},
    {"process_virtual_memory_bytes", "gauge", "Virtual memory.", FIGURE(process.virtual_bytes)},
    {"process_open_fds", "gauge", "Open file descriptors.", FIGURE(process.open_descriptors)},
    {"process_max_fds", "gauge", "The limit on file descriptors.", FIGURE(process.max_descriptors)},
    {"process_start_time_seconds", "gauge", "When the proxy started, in Unix time.",
     FIGURE(started_seconds)},
};
/* clang-format on */

static void select_route(struct scrape *scrape, size_t route) {
    char *label = scrape->route_label;
    for (const char *c = scrape->metrics->labels->names[route]; *c; c++) {
        if (*c == '"' || *c == '\\') {
            *label++ = '\\';
        }
        *label++ = *c;
    }
    *label = '\0';
    scrape->route = route;
}

void metrics_print(const struct metrics *metrics, uint64_t log_lines_dropped, FILE *out) {
    struct scrape scrape = {
        .out = out,
        .metrics = metrics,
        .process = process_measure(),
        .started_seconds = (double)metrics->started_unix_ms / 1000,
        .log_lines_dropped = (double)log_lines_dropped,
        .history_captures_lost = (double)metrics->tallies[TALLY_HISTORY_CAPTURES_LOST],
        .spans_exported = (double)metrics->tallies[TALLY_SPANS_EXPORTED],
        .validation_bytes = (double)agui_budget_used(metrics->budget),
    };
    SUM(open_exchanges, metrics, open)
    /* An exchange may close on another shard than it opened on, and between two of these reads. */
    scrape.open_exchanges = (int64_t)open_exchanges < 0 ? 0 : (double)open_exchanges;
    size_t routes = metrics->labels->count;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const struct family *family = scrape.family = &families[i];
        fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", family->name, family->help, family->name,
                family->type);
        for (size_t route = 0; route < (family->is_by_route ? routes : 1); route++) {
            select_route(&scrape, route);
            family->print(&scrape);
        }
    }
}
