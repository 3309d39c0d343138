#include "core/rules/run.h"

static void begin_run(struct runs *runs, bool implicit) {
    runs->current =
        (struct run){.phase = RUN_OPEN, .implicit = implicit, .started_at = runs->ctx->place.index};
    runs->ctx->run_serial++;
    runs->ctx->run_may_be_history = false;
}

void run_end(struct runs *runs, agui_outcome outcome) {
    if (runs->current.phase != RUN_CLOSED || !is_0x(runs->ctx)) {
        runs->current.ended_at = runs->ctx->place.index;
        runs->current.ended_by_error = outcome == AGUI_OUTCOME_RUN_ERROR;
    }
    runs->current.phase = RUN_CLOSED;
    runs->current.outcome = outcome;
    runs->current.end_time = runs->ctx->now;
}

static void set_label(struct context *ctx, const char **label, char *storage, struct jvalue id) {
    if (id.kind == J_STRING) {
        copy_as_utf8(storage, SUMMARY_ID_BYTES, text_of(ctx, id));
        *label = storage;
    }
}

void runs_set_labels(struct runs *runs, struct jvalue thread_id, struct jvalue run_id) {
    set_label(runs->ctx, &runs->ctx->summary.thread_id, runs->thread_label, thread_id);
    set_label(runs->ctx, &runs->ctx->summary.run_id, runs->run_label, run_id);
}

static bool differ(fingerprint a, fingerprint b) {
    return a && b && a != b;
}

bool repeats_open_run(struct runs *runs, const struct event *event) {
    return runs->current.phase == RUN_OPEN && !runs->current.implicit &&
           (is_0x(runs->ctx) || !differ(fingerprint_of(runs->ctx, event_field(event, FIELD_RUN_ID)),
                                        runs->current.ids.run));
}

void judge_late_event(struct runs *runs, const struct event *event) {
    struct run *run = &runs->current;
    struct site site = related_to(run->ended_at, here(NULL));
    bool failed = run->ended_by_error;
    if (event->type == EVENT_RUN_ERROR && !failed) {
        report(runs->ctx, CHECK_ERROR_AFTER_FINISHED, site,
               "RUN_ERROR follows RUN_FINISHED, and turns a finished run into a failed one; send "
               "RUN_FINISHED only when nothing can fail any more");
    } else if (event->type == EVENT_RUN_FINISHED && failed) {
        if (!run->second_terminal_reported || is_0x(runs->ctx)) {
            report(runs->ctx, CHECK_FINISHED_AFTER_ERROR, site,
                   "RUN_FINISHED follows RUN_ERROR; a failed run ends with RUN_ERROR alone");
        }
        run->second_terminal_reported = true;
    } else {
        if (!run->late_event_reported || is_0x(runs->ctx)) {
            report(runs->ctx, CHECK_EVENT_AFTER_TERMINAL, site,
                   "%s follows the run's %s; send the terminal event last, or begin a new run with "
                   "RUN_STARTED",
                   runs->ctx->place.type, failed ? "RUN_ERROR" : "RUN_FINISHED");
        }
        run->late_event_reported = true;
    }
}

void judge_missing_start(struct runs *runs, const struct event *event) {
    report(runs->ctx,
           event->type == EVENT_RUN_ERROR ? CHECK_FIRST_EVENT_IS_RUN_ERROR
                                          : CHECK_FIRST_EVENT_NOT_RUN_STARTED,
           here(NULL), "the stream begins with %s; send RUN_STARTED first", runs->ctx->place.type);
    begin_run(runs, true);
}

static void judge_echo(struct runs *runs, const struct event *event) {
    struct run_ids sent = runs->current.ids;
    runs->last_start = runs->ctx->place;
    runs->requested_run_seen |= sent.run == runs->requested.run;
    runs->ctx->run_may_be_history =
        request_informs(runs->ctx) && differ(sent.run, runs->requested.run);
    if (differ(sent.thread, runs->requested.thread)) {
        report(runs->ctx, CHECK_IDS_NOT_ECHOED, once_per_identity(here("/threadId")),
               "threadId %s is not the request's; echo the request's threadId and runId",
               jvalue_show(event_field(event, FIELD_THREAD_ID)).text);
    }
}

static void judge_run_id(struct runs *runs, struct jvalue run_id) {
    bool is_new = false;
    struct id_mark *start = ids_get(runs->ids, runs->current.ids.thread << 1 | SPACE_DERIVED,
                                    run_id, sizeof *start, &is_new);
    if (!start) {
        return;
    }
    if (!is_new && !runs->current.displaced_ids.run) {
        report(runs->ctx, CHECK_RUN_ID_REUSED, related_to(start->value, here("/runId")),
               "runId %s belongs to a run that has ended; give each run its own",
               show(start->entry.key).text);
    }
    start->value = runs->ctx->place.index;
}

bool judge_start_order(struct runs *runs, const struct event *event) {
    if (runs->current.phase == RUN_OPEN && !runs->current.implicit) {
        report(runs->ctx, CHECK_RUN_STARTED_TWICE, related_to(runs->current.started_at, here(NULL)),
               "RUN_STARTED comes while a run is open; end that one with RUN_FINISHED or RUN_ERROR "
               "first, and do not pass on an inner agent's RUN_STARTED");
    }
    return !repeats_open_run(runs, event);
}

void run_start(struct runs *runs, const struct event *event) {
    struct run *run = &runs->current;
    struct run_ids displaced =
        run->phase == RUN_OPEN && !run->implicit ? run->ids : (struct run_ids){0};
    if (!run_awaits_its_start(run)) {
        begin_run(runs, false);
    } else if (!is_0x(runs->ctx)) {
        run->started_at = runs->ctx->place.index;
    }
    run->implicit = false;
    run->ids.thread = fingerprint_of(runs->ctx, event_field(event, FIELD_THREAD_ID));
    run->ids.run = fingerprint_of(runs->ctx, event_field(event, FIELD_RUN_ID));
    run->displaced_ids = displaced;
    judge_echo(runs, event);
    judge_run_id(runs, event_field(event, FIELD_RUN_ID));
    if (request_informs(runs->ctx) && was_raised(runs->ctx, CHECK_REQUEST_MALFORMED)) {
        report(runs->ctx, CHECK_MALFORMED_REQUEST_ACCEPTED, once(here(NULL)),
               "a run starts on a malformed request; refuse it with an error status instead");
    }
}

void judge_closing_id(struct runs *runs, const struct event *event, enum field field) {
    const struct run *run = &runs->current;
    fingerprint started = field == FIELD_RUN_ID ? run->ids.run : run->ids.thread;
    fingerprint displaced =
        field == FIELD_RUN_ID ? run->displaced_ids.run : run->displaced_ids.thread;
    fingerprint sent = fingerprint_of(runs->ctx, event_field(event, field));
    if (differ(sent, started) && sent != displaced) {
        struct pointer pointer = pointer_format("/%s", field_names[field].text);
        report(runs->ctx, CHECK_RUN_IDS_DIFFER, related_to(run->started_at, here(pointer.text)),
               "RUN_FINISHED has %s %s, unlike its RUN_STARTED; repeat the run's own ids",
               field_names[field].text, jvalue_show(event_field(event, field)).text);
    }
}

void judge_requested_run(struct runs *runs) {
    findings_release(runs->ctx, &runs->ctx->findings.doubted);
    if (runs->ctx->run_may_be_history && !runs->requested_run_seen) {
        report(runs->ctx, CHECK_IDS_NOT_ECHOED,
               once_per_identity(site_at(&runs->last_start, "/runId")),
               "no run has the request's runId (the last is %s); echo it in RUN_STARTED",
               show(slice_of(runs->ctx->summary.run_id)).text);
    }
}

void judge_drop(struct runs *runs, bool connection_broke) {
    const char *what =
        connection_broke ? "the agent's connection broke" : "the body ends inside a protobuf frame";
    if (runs->current.phase == RUN_OPEN) {
        report(runs->ctx, CHECK_DROPPED_IN_RUN, whole_stream(),
               "%s with the run still open; catch the failure, send RUN_ERROR and end the response",
               what);
    } else {
        report(runs->ctx, CHECK_DROPPED_OUTSIDE_RUN, whole_stream(),
               "%s %s, which fails the client all the same; end the response properly", what,
               runs->current.phase == RUN_NONE ? "before any run began"
                                               : "after the run had ended");
    }
}

void judge_missing_terminal(struct runs *runs, const char *left_open) {
    report(runs->ctx, CHECK_RUN_NOT_TERMINATED,
           related_to(runs->current.started_at, whole_stream()),
           "the stream ended with no RUN_FINISHED or RUN_ERROR%s; send one of them on every "
           "path, aborts included",
           left_open);
}
