#include "proxy/observe/validation.h"

#include "core/http/response_head.h"
#include "proxy/record/details.h"
#include "proxy/record/payloads.h"
#include "proxy/record/verdict.h"

enum { STATUS_CLIENT_LEFT = 499 }; /* as nginx logs it */

static const agui_summary *summary_of(const struct validation *validation) {
    return validation->validator ? agui_validator_summary(validation->validator)
                                 : &validation->unvalidated;
}

static void find_label(struct validation *validation) {
    const struct route *route = validation->route;
    struct labels *labels = &validation->context->router.labels;
    /* Only a validated exchange may add a label for its path, so that a scan cannot use them up. */
    bool may_add = summary_of(validation)->validated;
    size_t label =
        route->name ? route->label : label_for_path(labels, validation->record->path, may_add);
    record_set_route(validation->record, labels->names[label], label);
    validation->label_is_final = route->name || may_add;
}

/* The sinks, once the record has the label that they are to see. */
static const struct sinks *sinks_for(struct validation *validation) {
    if (!validation->label_is_final) {
        find_label(validation);
    }
    return &validation->context->sinks;
}

/* ---- What the validator says ---------------------------------------------------------------- */

static void on_event(void *user, size_t type, agui_time at) {
    struct validation *validation = user;
    const struct sinks *sinks = sinks_for(validation);
    struct timed_event event = {type, at, at - validation->record->quiet_since};
    record_add_event(validation->record, type, at);
    sinks_event(sinks, validation->record, &event);
}

static void on_run(void *user) {
    const struct validation *validation = user;
    record_begin_run(validation->record);
}

static void on_finding(void *user, const agui_finding *finding) {
    struct validation *validation = user;
    const struct sinks *sinks = sinks_for(validation);
    record_add_finding(validation->record, finding);
    FOR_SINKS_WITH(finding, sinks) {
        sink->row->finding(SINK_CALL(sink, validation->record), finding);
    }
}

static void on_unreported(void *user, const agui_rule *rule, agui_severity severity,
                          uint64_t count) {
    struct validation *validation = user;
    const struct sinks *sinks = sinks_for(validation);
    record_update(validation->record);
    FOR_SINKS_WITH(unreported, sinks) {
        sink->row->unreported(SINK_CALL(sink, validation->record), rule, severity, count);
    }
}

static void on_skip(void *user, size_t reason, const char *detail) {
    struct validation *validation = user;
    const struct sinks *sinks = sinks_for(validation);
    record_add_skip(validation->record, detail);
    record_update(validation->record);
    FOR_SINKS_WITH(skip, sinks) {
        sink->row->skip(SINK_CALL(sink, validation->record), reason, detail);
    }
}

/* ---- The start ------------------------------------------------------------------------------ */

bool validation_init(struct validation *validation, struct observer_context *context) {
    *validation = (struct validation){
        .record = record_new(&context->records),
        .context = context,
        .unvalidated = {.reason = "out_of_memory", .outcome = AGUI_OUTCOME_PASSTHROUGH},
    };
    return validation->record != NULL;
}

/* Routes are matched against the whole path, since the record's may be cut short. */
static void acquire_route(struct validation *validation, struct slice target) {
    struct buffer path = buffer_with_limit(SIZE_MAX);
    append_printable(&path, slice_split(&target, '?'), SIZE_MAX);
    validation->route_is_unknown = path.status != BUFFER_OK;
    validation->route =
        router_acquire(&validation->context->router, validation->route_is_unknown ? "" : path.data);
    buffer_fini(&path);
}

void validation_begin(struct validation *validation, const char *method, const char *target,
                      const char *request_id, agui_time now) {
    struct record *record = validation->record;
    record_begin(record, method, target, request_id, now);
    acquire_route(validation, slice_of(target));
    record->settings = validation->route->description;
    if (validation->route->name) {
        find_label(validation);
    }
    FOR_SINKS_WITH(open, &validation->context->sinks) {
        sink->row->open(SINK_CALL(sink, record));
    }
}

static void report_no_validator(struct validation *validation) {
    for (size_t reason = 0; reason < agui_skip_reason_count(); reason++) {
        if (strcmp(agui_skip_reason_name(reason), validation->unvalidated.reason) == 0) {
            on_skip(validation, reason, "There was no memory for a validator.");
        }
    }
}

static void start_validator(struct validation *validation) {
    static const agui_callbacks callbacks = {on_finding, on_event, on_skip};
    struct observer_context *context = validation->context;
    struct record *record = validation->record;
    const struct route *route = validation->route;
    if (route->is_off) {
        validation->unvalidated.reason = "route_off";
        return;
    }
    agui_validator *validator =
        agui_validator_new(route->config, AGUI_SOURCE_TRAFFIC, &callbacks, validation);
    if (!validator) {
        report_no_validator(validation);
        return;
    }
    agui_validator_use_threads(validator, context->thread_memory, clock_unix_ms());
    agui_validator_name_agent(validator, route->agent.name);
    agui_validator_name_route(validator, route->name);
    agui_validator_use_baseline(validator, context->baseline);
    if (!agui_validator_use_budget(validator, context->budget)) {
        validation->unvalidated.reason = agui_validator_summary(validator)->reason;
        agui_validator_free(validator);
        return;
    }
    agui_validator_count_unreported(validator, on_unreported);
    agui_validator_watch_runs(validator, on_run);
    record->validator = validation->validator = validator;
    if (context->records.transcripts.max_bytes_each) {
        record->transcriber = transcriber_new(&context->records.transcripts, record->started_at);
    }
}

/* ---- Steps ---------------------------------------------------------------------------------- */

static void review_transcript(struct validation *validation) {
    struct record *record = validation->record;
    if (record->transcriber &&
        !transcriber_may_be_wanted(record->transcriber, summary_of(validation))) {
        record_drop_transcript(record);
    }
}

/* What the validator would have made of the step. */
static void note_unvalidated_outcome(struct validation *validation, const struct step *step) {
    agui_outcome *outcome = &validation->unvalidated.outcome;
    if (step->kind == STEP_RESPONSE_HEAD && step->status >= STATUS_FIRST_ERROR) {
        *outcome = AGUI_OUTCOME_HTTP_ERROR;
    } else if (step->kind == STEP_END && !validation->record->state.response_at &&
               *outcome == AGUI_OUTCOME_PASSTHROUGH) {
        *outcome = step->ending == AGUI_ENDING_UNREACHABLE ? AGUI_OUTCOME_UPSTREAM_UNREACHABLE
                                                           : AGUI_OUTCOME_CLIENT_ABORT;
    }
}

bool validation_take(struct validation *validation, const struct step *step, enum pace pace) {
    struct record *record = validation->record;
    if (step->kind == STEP_REQUEST_HEAD) {
        struct fields fields = fields_in(step->bytes);
        record_join_trace(record, &fields);
        start_validator(validation);
    }
    record_note_delay(record, step->proxy_delay);
    uint64_t findings_before = step->kind == STEP_TICK ? findings_in(summary_of(validation)) : 0;
    bool is_done = true;
    if (!validation->validator) {
        note_unvalidated_outcome(validation, step);
    } else if (pace == PACE_QUICK) {
        is_done = step_judge_quickly(step, validation->validator);
    } else {
        step_judge(step, validation->validator);
    }
    /* An end of the request that was too slow comes again. A tick that found nothing changed
     * nothing, and would make a quiet stream's transcript grow. */
    bool is_left_out =
        step->kind == STEP_REQUEST_END
            ? !is_done
            : step->kind == STEP_TICK && findings_in(summary_of(validation)) == findings_before;
    if (!is_left_out) {
        record_add_step(record, step);
    }
    if (is_done) {
        review_transcript(validation);
    }
    return is_done;
}

void validation_catch_up(struct validation *validation) {
    agui_validator_catch_up(validation->validator);
    review_transcript(validation);
}

/* ---- The end -------------------------------------------------------------------------------- */

static void make_up_lost_steps(struct validation *validation, const struct closing *closing) {
    const struct step gap = {.kind = STEP_GAP};
    validation_take(validation, &gap, PACE_ANY);
    /* Before the head, that gap was the request's. A lost head may have been a stream's, and only
     * then does a gap in its body count as a skip. */
    if (closing->had_response && !validation->record->state.response_at) {
        validation_take(validation,
                        &(struct step){STEP_RESPONSE_HEAD, closing->time,
                                       .bytes = SLICE("Content-Type\0text/event-stream\0"),
                                       .status = closing->status},
                        PACE_ANY);
        validation_take(validation, &gap, PACE_ANY);
    }
    validation_take(validation, &(struct step){STEP_END, closing->time, .ending = closing->ending},
                    PACE_ANY);
}

void validation_close(struct validation *validation, const struct closing *closing) {
    if (closing->lacks_steps) {
        make_up_lost_steps(validation, closing);
    }
    const struct sinks *sinks = sinks_for(validation);
    payloads_on_end(validation->record);
    record_end(validation->record, summary_of(validation),
               closing->status ? closing->status : STATUS_CLIENT_LEFT, closing->time);
    sinks_close(sinks, validation->record);
    agui_validator_free(validation->validator);
    route_release(validation->route);
}
