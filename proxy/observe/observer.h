/* The one place where what an exchange sees goes to the validator, the log, the metrics and the
 * report. Nothing here can fail, block or reach back into the relay, which calls it through tap.h.
 * An observer belongs to one thread at a time. */
#pragma once

#include "config/settings.h"
#include "core/base/slice.h"
#include "proxy/http/fields.h"
#include "proxy/routes/router.h"
#include "proxy/sinks/captures/captures.h"
#include "proxy/sinks/history/live.h"
#include "proxy/sinks/log/log.h"
#include "proxy/sinks/metrics/metrics.h"

#include <stdatomic.h>

/* What the observers of all workers share. */
struct observatory {
    struct router router;
    struct captures *captures; /* or NULL */
    agui_threads *threads;     /* or NULL */
    agui_budget *budget;
    agui_report *report;
    struct live *live;         /* or NULL */
    atomic_bool has_validated; /* some exchange that has ended was AG-UI or A2UI */
    struct log *log;
    struct metrics *metrics;
    size_t log_repeats;
    size_t run_started_type; /* event types, by number */
    size_t run_finished_type;
    size_t run_error_type;
    atomic_uint_fast64_t next_request_id;
};

/* Borrows the log and the metrics. Call observatory_fini() whatever the result. */
bool observatory_init(struct observatory *observatory, const struct settings *settings,
                      struct log *log, struct metrics *metrics);
/* Once every exchange has ended: waits until the last is captured and logged. */
void observatory_settle(struct observatory *observatory);
void observatory_fini(struct observatory *observatory);

struct observer {
    agui_validator *validator; /* NULL after a refusal, on a route that is off, or without memory */
    const agui_summary *summary;     /* the validator's, or else `unvalidated` */
    struct recording *recording;     /* NULL unless a capture may come of it */
    struct route_counters *counters; /* NULL until the exchange has a route of its own */
    struct live_record *record;      /* for the live page, or NULL */
    agui_time last_event_at;         /* before the first event: when the request was sent */
    agui_time run_started_at;        /* 0 outside a run */
    bool has_event;
    bool has_response;

    struct observatory *observatory;
    const struct route *route;
    bool is_route_unknown; /* for want of memory; `route` is then the one for other paths */
    struct metrics_shard *shard;
    struct log_subject subject; /* its strings are in `text` */
    char *text;
    char *error;
    agui_summary unvalidated;
    agui_time started_at;
    size_t *logged_by_rule;
    uint64_t unlogged;
};

/* `request_id` is NULL if the client sent none. The strings are copied. */
void observer_start(struct observer *observer, struct observatory *observatory,
                    struct metrics_shard *shard, const char *method, const char *target,
                    const char *request_id, agui_time now);

/* For the thread that takes the observer over, with its own shard. */
void observer_use_shard(struct observer *observer, struct metrics_shard *shard);

/* Either the proxy answers by itself, or the request goes to the agent with `target`. */
void observer_refuse(struct observer *observer, enum refusal refusal);
void observer_request_head(struct observer *observer, const char *method, const char *target,
                           const struct fields *fields);

/* These follow the validator's functions of the same names. */
void observer_request_body(struct observer *observer, struct slice bytes);
void observer_request_end(struct observer *observer, agui_time now);
bool observer_request_end_quickly(struct observer *observer, agui_time now);
void observer_response_head(struct observer *observer, int status, const struct fields *fields,
                            bool has_content_length, agui_time now);
void observer_feed(struct observer *observer, struct slice bytes, agui_time now);
bool observer_feed_quickly(struct observer *observer, struct slice bytes, agui_time now);
void observer_tick(struct observer *observer, agui_time now);
void observer_proxy_delay(struct observer *observer, agui_time duration);
void observer_finish(struct observer *observer, agui_ending ending, agui_time now);
/* This one too, which may be called while another thread has the observer. */
void observer_note_lag(struct observer *observer);
/* So do these two, which are only for an observer that has a validator. */
void observer_catch_up(struct observer *observer);
void observer_note_gap(struct observer *observer);

/* Keeps the first transport error for the exchange's log line. The text is copied. Only
 * observer_close() reads what this and observer_refuse() write to an exchange with a validator, so
 * the two may be called while another thread has the observer. */
void observer_note_error(struct observer *observer, const char *text);

/* Counts and logs the exchange, and frees all. `status` is 0 if the client got no head. */
void observer_close(struct observer *observer, int status, agui_time now);
