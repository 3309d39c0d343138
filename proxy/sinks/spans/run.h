/* The span of an exchange's current run. It is exported when the next run starts or the exchange
 * ends, since findings, and even a RUN_ERROR, may follow its last event. */
#pragma once

#include "proxy/sinks/spans/children.h"
#include "proxy/sinks/spans/findings.h"
#include "proxy/sinks/spans/usage.h"

struct run_span {
    struct trace *trace;      /* borrowed */
    struct children children; /* has the span's id */
    struct span_findings findings;
    struct token_usage usage;
    struct span_label parent_run;
    fingerprint key; /* of its runId */
    bool has_start;  /* RUN_STARTED has come */
    bool has_events; /* of AG-UI */
    bool breaks_client;
    agui_outcome outcome; /* once it has ended */
    const char *skipped;  /* the first reason, or NULL */

    /* Each but the first is 0 until it has happened. */
    agui_time started_at;
    agui_time first_output_at;
    agui_time first_text_at;
    agui_time ended_at;
};

void run_span_init(struct run_span *run, struct trace *trace, agui_time at);

void run_span_on_started(struct run_span *run, const struct span_payload *event, agui_time at);
void run_span_on_finished(struct run_span *run, const struct span_payload *event, agui_time at);
void run_span_on_error(struct run_span *run, const struct span_payload *event, agui_time at);

/* The record has ended. Exports the span, if there was a run, and frees what it holds. */
void run_span_close(struct run_span *run, bool was_hanging);
