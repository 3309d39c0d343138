#include "proxy/sinks/spans/run.h"

#include "proxy/record/verdict.h"
#include "proxy/system/clock.h"

void run_span_init(struct run_span *run, struct trace *trace, agui_time at) {
    *run = (struct run_span){
        .trace = trace,
        .children = {.trace = trace, .run = trace_new_span_id(trace)},
        .started_at = at,
    };
}

static const char *error_type_of(agui_outcome outcome) {
    return outcome_is_failure(outcome) ? agui_outcome_name(outcome) : NULL;
}

static void end(struct run_span *run, agui_outcome outcome, const char *error_type, agui_time at) {
    run->outcome = outcome;
    run->ended_at = at;
    bool is_complete = outcome == AGUI_OUTCOME_SUCCESS || outcome == AGUI_OUTCOME_INTERRUPT;
    children_end(&run->children, (struct child_ending){at, !is_complete, error_type});
}

/* Other routes go by their path, or by no name of their own. */
static const char *agent_name(const struct record *record) {
    const struct record_state *state = &record->state;
    return state->route_label && strcmp(state->route, record->path) != 0 ? state->route : NULL;
}

static void add_wait(const struct run_span *run, struct attributes *attributes, const char *key,
                     agui_time until) {
    if (until) {
        attributes_real(attributes, key, (double)(until - run->started_at) / SECOND);
    }
}

static void describe(const struct run_span *run, struct attributes *attributes) {
    const struct record *record = run->trace->record;
    attributes_text(attributes, "gen_ai.operation.name", "invoke_agent");
    attributes_text(attributes, "gen_ai.agent.name", agent_name(record));
    usage_describe(&run->usage, attributes);
    add_wait(run, attributes, "gen_ai.response.time_to_first_chunk", run->first_output_at);
    add_wait(run, attributes, "agui.text.time_to_first_token", run->first_text_at);
    attributes_text(attributes, "agui.parent_run.id", run->parent_run.text);
    attributes_text(attributes, "agui.request.id", record->request_id);
    attributes_text(attributes, "agui.skipped", run->skipped);
    attributes_text(attributes, "url.path", record->path);
    if (record->state.status) {
        attributes_integer(attributes, "http.response.status_code", record->state.status);
    }
}

static void export(struct run_span *run, const char *error_type, const char *error_message) {
    struct attribute room[MAX_SPAN_ATTRIBUTES];
    Otlp__Attribute *list[MAX_SPAN_ATTRIBUTES];
    struct attributes attributes = ATTRIBUTES_IN(room, list);
    describe(run, &attributes);
    struct ended_span span = {
        .id = run->children.run,
        .operation = "invoke_agent",
        .subject = agent_name(run->trace->record),
        .started_at = run->started_at,
        .ended_at = run->ended_at,
        .outcome = agui_outcome_name(run->outcome),
        .error_type = !error_type && run->breaks_client ? "breaks_client" : error_type,
        .error_message = error_message,
    };
    Otlp__Event *events[MAX_SPAN_EVENTS];
    span_findings_attach(&run->findings, run->trace, &span, events);
    trace_export(run->trace, &span, &attributes);
}

/* As in the validator, a start is that of a new run unless it repeats the open one's, or that one
 * has had none. */
void run_span_on_started(struct run_span *run, const struct span_payload *event, agui_time at) {
    fingerprint key = trace_key_of(run->trace, event->run_id);
    if (run->has_start && !run->ended_at) {
        if (!key || !run->key || key == run->key) {
            return;
        }
        end(run, AGUI_OUTCOME_TRUNCATED, error_type_of(AGUI_OUTCOME_TRUNCATED), at);
    }
    if (run->ended_at) {
        export(run, error_type_of(run->outcome), NULL);
        span_findings_fini(&run->findings, run->trace);
        run_span_init(run, run->trace, at);
    }
    run->has_start = run->has_events = true;
    run->key = key;
    span_label_set(&run->parent_run, event->parent_run_id);
}

void run_span_on_finished(struct run_span *run, const struct span_payload *event, agui_time at) {
    if (!run->ended_at) {
        struct jvalue type = jvalue_get(event->outcome, "type");
        usage_read(&run->usage, event->usage);
        end(run,
            jvalue_is(type, "interrupt")   ? AGUI_OUTCOME_INTERRUPT
            : jvalue_is(type, "cancelled") ? AGUI_OUTCOME_CANCELLED
                                           : AGUI_OUTCOME_SUCCESS,
            NULL, at);
    }
}

void run_span_on_error(struct run_span *run, const struct span_payload *event, agui_time at) {
    if (run->outcome != AGUI_OUTCOME_RUN_ERROR) {
        usage_read(&run->usage, event->usage);
        end(run, AGUI_OUTCOME_RUN_ERROR, error_type_of(AGUI_OUTCOME_RUN_ERROR), at);
    }
}

/* After a redirect, the run is that of the next request. */
static bool was_run(const struct run_span *run, const struct record_state *state) {
    return run->has_events || (state->summary.asks_for_run && state->status / 100 != 3);
}

void run_span_close(struct run_span *run, bool was_hanging) {
    const struct record *record = run->trace->record;
    if (was_run(run, &record->state)) {
        /* A client that leaves a run which is making progress has only pressed stop. */
        agui_outcome outcome = record->state.summary.outcome;
        bool gave_up = outcome == AGUI_OUTCOME_CLIENT_ABORT &&
                       (was_hanging || (!run->has_events && !run->skipped));
        const char *error_type = gave_up ? agui_outcome_name(outcome) : error_type_of(outcome);
        end(run, outcome, error_type, run->ended_at ? run->ended_at : record->state.ended_at);
        export(run, error_type, record->error);
    }
    span_findings_fini(&run->findings, run->trace);
}
