/* The sink that turns runs into OpenTelemetry spans; see docs/traces.md. */
#include "proxy/record/verdict.h"
#include "proxy/sinks/spans/run.h"
#include "proxy/system/clock.h"

#include <stdlib.h>

enum { MAX_OPEN_BYTES = 32 * 1024 * 1024 };

/* What a type of event means to spans. Only one with a function is read. */
struct meaning {
    const char *type;
    bool is_output; /* of the model */
    bool is_text;
    child_event_fn *of_child;
    void (*of_run)(struct run_span *run, const struct span_payload *event, agui_time at);
};

static const struct meaning meanings[] = {
    {"RUN_STARTED", .of_run = run_span_on_started},
    {"RUN_FINISHED", .of_run = run_span_on_finished},
    {"RUN_ERROR", .of_run = run_span_on_error},
    {"TEXT_MESSAGE_CONTENT", .is_output = true, .is_text = true},
    {"TEXT_MESSAGE_CHUNK", .is_output = true, .is_text = true},
    {"REASONING_MESSAGE_CONTENT", .is_output = true},
    {"REASONING_MESSAGE_CHUNK", .is_output = true},
    {"THINKING_TEXT_MESSAGE_CONTENT", .is_output = true},
    {"TOOL_CALL_START", .is_output = true, .of_child = children_on_call_start},
    {"TOOL_CALL_CHUNK", .is_output = true, .of_child = children_on_call_chunk},
    {"TOOL_CALL_END", .of_child = children_on_call_end},
    {"TOOL_CALL_RESULT", .of_child = children_on_call_result},
    {"STEP_STARTED", .of_child = children_on_step_started},
    {"STEP_FINISHED", .of_child = children_on_step_finished},
    {"SUBAGENT_STARTED", .of_child = children_on_subagent_started},
    {"SUBAGENT_FINISHED", .of_child = children_on_subagent_finished},
    {"SUBAGENT_ERROR", .of_child = children_on_subagent_error},
};

struct spans {
    struct otlp_options options;
    struct exporter *exporter;
    const struct sinks *sinks;
    agui_budget *budget; /* of open spans */
    struct meaning *by_type;
    const agui_rule *hang_rule;
};

struct traced_exchange {
    struct trace trace;
    struct run_span run;
    agui_time last_event_at;
    agui_time hung_after; /* the last event before the run was found to hang, or 0 */
};

struct memo {
    struct traced_exchange *traced;
    bool is_left_out;
};

static bool is_wanted(const struct settings *settings) {
    struct otlp_options options;
    bool is_off = otlp_options_read(&options, settings) && !options.url;
    otlp_options_fini(&options);
    return !is_off;
}

static bool start(void *sink, const struct sink_setup *setup) {
    struct spans *spans = sink;
    spans->sinks = setup->sinks;
    spans->hang_rule = agui_rule_find("AGUI2017");
    spans->budget = agui_budget_new(MAX_OPEN_BYTES);
    spans->by_type = calloc(agui_event_type_count(), sizeof *spans->by_type);
    if (!spans->budget || !spans->by_type || !otlp_options_read(&spans->options, setup->settings) ||
        !spans->options.url) {
        return false;
    }
    for (size_t type = 0; type < agui_event_type_count(); type++) {
        for (size_t i = 0; i < COUNT_OF(meanings); i++) {
            if (strcmp(agui_event_type_name(type), meanings[i].type) == 0) {
                spans->by_type[type] = meanings[i];
            }
        }
    }
    setup->records->starts_traces = true;
    spans->exporter = exporter_start(&spans->options, setup->sinks);
    return spans->exporter != NULL;
}

static void flush(void *sink) {
    struct spans *spans = sink;
    exporter_stop(spans->exporter);
    spans->exporter = NULL;
}

static void stop(void *sink) {
    struct spans *spans = sink;
    flush(spans);
    otlp_options_fini(&spans->options);
    agui_budget_free(spans->budget);
    free(spans->by_type);
}

/* The share goes by the id's last 7 bytes, which W3C has random, so that replicas agree. */
static bool is_sampled(const struct otlp_options *options, const struct trace_context *context) {
    if (context->has_parent && options->follows_parent) {
        return context->flags & TRACE_SAMPLED;
    }
    uint64_t random = 0;
    for (size_t i = TRACE_ID_BYTES - 7; i < TRACE_ID_BYTES; i++) {
        random = random << 8 | context->id[i];
    }
    return random >= (uint64_t)((1 - options->sampled_share) * 0x1p56);
}

static struct traced_exchange *begin(const struct spans *spans, const struct record *record) {
    if (!record->validator || agui_validator_summary(record->validator)->replay ||
        (record->trace && !is_sampled(&spans->options, record->trace))) {
        return NULL;
    }
    struct traced_exchange *traced = record->trace ? calloc(1, sizeof *traced) : NULL;
    if (!traced) {
        sinks_tally(spans->sinks, TALLY_SPANS_LIMIT, 1);
        return NULL;
    }
    traced->trace = (struct trace){.exporter = spans->exporter,
                                   .sinks = spans->sinks,
                                   .record = record,
                                   .account.budget = spans->budget,
                                   .unix_offset = clock_read(CLOCK_REALTIME) - clock_now()};
    traced->last_event_at = record->started_at;
    run_span_init(&traced->run, &traced->trace, record->started_at);
    return traced;
}

/* NULL if it is to have no spans. */
static struct traced_exchange *traced_of(const struct sink_call *call) {
    struct memo *memo = call->memo;
    if (!memo->traced && !memo->is_left_out) {
        memo->traced = begin(call->sink, call->record);
        memo->is_left_out = !memo->traced;
    }
    return memo->traced;
}

static void read_event(struct run_span *run, const struct meaning *meaning, agui_time at) {
    struct slice text;
    text.data = agui_validator_payload(run->trace->record->validator, &text.size);
    struct span_payload event = span_payload_read(text);
    if (meaning->of_run) {
        meaning->of_run(run, &event, at);
    } else {
        meaning->of_child(&run->children, &event, at);
    }
}

/* Not inlined, so that the deltas which on_event() settles do not pay for its frame. */
__attribute__((noinline)) static void follow_event(const struct sink_call *call,
                                                   const struct timed_event *event) {
    const struct meaning *meaning = &((struct spans *)call->sink)->by_type[event->type];
    struct traced_exchange *traced = traced_of(call);
    if (!traced) {
        return;
    }
    traced->last_event_at = event->at;
    struct run_span *run = &traced->run;
    if (run->ended_at && !meaning->of_run) {
        return;
    }
    run->has_events |= event->type != 0;
    if (!run->first_text_at && meaning->is_output) {
        run->first_output_at = run->first_output_at ? run->first_output_at : event->at;
        run->first_text_at = meaning->is_text ? event->at : 0;
    }
    if (meaning->of_run || meaning->of_child) {
        read_event(run, meaning, event->at);
    }
}

static void on_event(const struct sink_call *call, const struct timed_event *event) {
    struct traced_exchange *traced = ((struct memo *)call->memo)->traced;
    if (traced && traced->run.first_text_at &&
        ((struct spans *)call->sink)->by_type[event->type].is_text) {
        traced->last_event_at = event->at;
    } else {
        follow_event(call, event);
    }
}

static void on_finding(const struct sink_call *call, const agui_finding *finding) {
    struct traced_exchange *traced = traced_of(call);
    if (traced) {
        agui_time at = finding->event_index >= 0 ? traced->last_event_at : clock_now();
        span_findings_add(&traced->run.findings, &traced->trace, finding, at);
        if (finding->rule == ((struct spans *)call->sink)->hang_rule) {
            traced->hung_after = traced->last_event_at;
        }
        traced->run.breaks_client |= breaks_run(finding);
    }
}

static void on_unreported(const struct sink_call *call, const agui_rule *rule,
                          agui_severity severity, uint64_t count) {
    (void)rule;
    (void)severity;
    struct traced_exchange *traced = traced_of(call);
    if (traced) {
        traced->run.findings.dropped += count;
    }
}

static void on_skip(const struct sink_call *call, size_t reason, const char *detail) {
    (void)detail;
    struct traced_exchange *traced = traced_of(call);
    if (traced && !traced->run.skipped) {
        traced->run.skipped = agui_skip_reason_name(reason);
    }
}

static void on_close(const struct sink_call *call) {
    struct memo *memo = call->memo;
    if (call->record->state.summary.asks_for_run) {
        traced_of(call);
    }
    struct traced_exchange *traced = memo->traced;
    if (traced) {
        run_span_close(&traced->run, traced->hung_after == traced->last_event_at);
        account_close(&traced->trace.account);
        free(traced);
    }
}

static void on_notice(void *sink, agui_severity level, const char *event, const char *message) {
    (void)level;
    (void)message;
    if (strcmp(event, "draining") == 0) {
        exporter_hurry(((struct spans *)sink)->exporter);
    }
}

const struct sink spans_sink = {
    .state_bytes = sizeof(struct spans),
    .memo_bytes = sizeof(struct memo),
    .is_wanted = is_wanted,
    .start = start,
    .flush = flush,
    .stop = stop,
    .event = on_event,
    .finding = on_finding,
    .unreported = on_unreported,
    .skip = on_skip,
    .close = on_close,
    .notice = on_notice,
};
