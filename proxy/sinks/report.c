#include "proxy/sinks/report.h"

#include <stdio.h>

/* How the report names an exchange. */
struct exchange_name {
    char text[512];
};

static struct exchange_name name_of(const struct record *record) {
    struct exchange_name name;
    snprintf(name.text, sizeof name.text, "request %.200s (%.32s %.200s)", record->request_id,
             record->method, record->path);
    return name;
}

static bool start(void *sink, const struct sink_setup *setup) {
    struct report_state *state = sink;
    state->report = agui_report_new(setup->settings->upstream, setup->settings->report_findings);
    if (state->report && setup->settings->core.baseline_file) {
        agui_report_use_baseline(state->report, setup->baseline);
    }
    return state->report != NULL;
}

static void stop(void *sink) {
    agui_report_free(((struct report_state *)sink)->report);
}

static void on_finding(const struct sink_call *call, const agui_finding *finding) {
    const struct report_state *state = call->sink;
    agui_report_add_current(state->report, call->record->validator, finding,
                            name_of(call->record).text);
}

/* The report learns of other skips from the validator, at the end. */
static void on_skip(const struct sink_call *call, size_t reason, const char *detail) {
    const struct report_state *state = call->sink;
    (void)reason;
    if (!call->record->validator) {
        agui_report_add_unchecked(state->report, detail, name_of(call->record).text);
    }
}

static void on_close(const struct sink_call *call) {
    struct report_state *state = call->sink;
    const struct record *record = call->record;
    if (record->validator) {
        agui_report_add_validator(state->report, record->validator, name_of(record).text);
    }
    if (record->state.summary.validated) {
        state->has_validated = true;
    }
}

const struct sink report_sink = {
    .state_bytes = sizeof(struct report_state),
    .start = start,
    .stop = stop,
    .finding = on_finding,
    .skip = on_skip,
    .close = on_close,
};
