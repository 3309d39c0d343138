/* The findings of a run, kept to become the events of its span. Zeroed, it has none. */
#pragma once

#include "proxy/sinks/spans/span.h"

enum { MAX_SPAN_EVENTS = 128 };

struct span_findings {
    struct span_finding *newest;
    size_t count;
    uint64_t dropped;
};

/* Copies the finding, or at a limit counts it as dropped. */
void span_findings_add(struct span_findings *findings, struct trace *trace,
                       const agui_finding *finding, agui_time at);
/* Gives the span its events, in `room`. They last until span_findings_fini(). */
void span_findings_attach(const struct span_findings *findings, const struct trace *trace,
                          struct ended_span *span, Otlp__Event *room[MAX_SPAN_EVENTS]);
void span_findings_fini(struct span_findings *findings, struct trace *trace);
