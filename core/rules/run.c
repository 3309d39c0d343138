#include "core/a2ui/a2ui.h"
#include "core/rules/rules.h"

void run_init(agui_validator *v) {
    struct open_things *open = &v->open;
    for (size_t kind = 0; kind < ITEM_KINDS; kind++) {
        TAILQ_INIT(&open->items[kind]);
    }
    for (size_t kind = 0; kind < CHUNK_KINDS; kind++) {
        TAILQ_INIT(&open->lanes[kind]);
    }
    TAILQ_INIT(&open->steps);
    TAILQ_INIT(&open->subagents);
    STAILQ_INIT(&open->calls);
}

static void drop_open_things(agui_validator *v) {
    lanes_drop(v);
    items_drop(v);
    steps_drop(v);
    run_init(v);
}

static void begin_run(agui_validator *v, bool implicit) {
    drop_open_things(v);
    v->run = (struct run){.phase = RUN_OPEN,
                          .serial = v->run.serial + 1,
                          .implicit = implicit,
                          .tools_known = v->request.has_tool_list,
                          .started_at = v->place.index};
    v->state.has_deltas = false;
}

static void end_run(agui_validator *v, agui_outcome outcome) {
    bool was_cut = outcome == AGUI_OUTCOME_RUN_ERROR || outcome == AGUI_OUTCOME_CANCELLED;
    a2ui_on_end(v, was_cut ? A2UI_CUT_OFF : A2UI_FINISHED);
    drop_open_things(v);
    v->run.phase = RUN_CLOSED;
    v->run.outcome = outcome;
    v->run.ended_at = v->place.index;
    v->timing.terminal = v->timing.now;
}

static void set_label(agui_validator *v, const char **label, char *storage, struct jvalue id) {
    if (id.kind == J_STRING) {
        copy_as_utf8(storage, LABEL_CAPACITY, text_of(v, id));
        *label = storage;
    }
}

void run_set_labels(agui_validator *v, struct jvalue thread_id, struct jvalue run_id) {
    set_label(v, &v->summary.thread_id, v->thread_label, thread_id);
    set_label(v, &v->summary.run_id, v->run_label, run_id);
}

static struct run_ids ids_of(agui_validator *v, const struct event *event) {
    return (struct run_ids){fingerprint_of(v, event_field(event, FIELD_THREAD_ID)),
                            fingerprint_of(v, event_field(event, FIELD_RUN_ID))};
}

static bool differ(fingerprint a, fingerprint b) {
    return a && b && a != b;
}

static bool repeats_open_run(agui_validator *v, const struct event *event) {
    return v->run.phase == RUN_OPEN && !v->run.implicit &&
           !differ(fingerprint_of(v, event_field(event, FIELD_RUN_ID)), v->run.ids.run);
}

void run_announce(agui_validator *v, const struct event *event) {
    if (repeats_open_run(v, event)) {
        return;
    }
    if (v->run.phase != RUN_NONE && !(v->run.phase == RUN_OPEN && v->run.implicit)) {
        a2ui_on_end(v, A2UI_CUT_OFF);
        findings_begin_run(v);
    }
    v->version = version_of(v, event_field(event, FIELD_PROTOCOL_VERSION));
    run_set_labels(v, event_field(event, FIELD_THREAD_ID), event_field(event, FIELD_RUN_ID));
}

static void judge_straggler(agui_validator *v, const struct event *event) {
    struct run *run = &v->run;
    struct site site = related_to(run->ended_at, here(v, NULL));
    bool failed = run->outcome == AGUI_OUTCOME_RUN_ERROR;
    if (event->type == EVENT_RUN_ERROR && !failed) {
        report(v, CHECK_ERROR_AFTER_FINISHED, site,
               "RUN_ERROR follows RUN_FINISHED, and turns a finished run into a failed one; send "
               "RUN_FINISHED only when nothing can fail any more");
        on_run_error(v, event);
    } else if (event->type == EVENT_RUN_FINISHED && failed) {
        if (!run->second_terminal_reported) {
            report(v, CHECK_FINISHED_AFTER_ERROR, site,
                   "RUN_FINISHED follows RUN_ERROR; a failed run ends with RUN_ERROR alone");
        }
        run->second_terminal_reported = true;
    } else {
        if (!run->straggler_reported) {
            report(v, CHECK_EVENT_AFTER_TERMINAL, site,
                   "%s follows the run's %s; send the terminal event last, or begin a new run with "
                   "RUN_STARTED",
                   v->place.type, failed ? "RUN_ERROR" : "RUN_FINISHED");
        }
        run->straggler_reported = true;
    }
    if (event->type == EVENT_STATE_SNAPSHOT || event->type == EVENT_STATE_DELTA) {
        state_lose(v);
    }
}

bool run_admit(agui_validator *v, const struct event *event) {
    if (event->type == EVENT_RUN_STARTED) {
        return true;
    }
    if (v->run.phase == RUN_CLOSED) {
        judge_straggler(v, event);
        return false;
    }
    report(v,
           event->type == EVENT_RUN_ERROR ? CHECK_FIRST_EVENT_IS_RUN_ERROR
                                          : CHECK_FIRST_EVENT_NOT_RUN_STARTED,
           here(v, NULL), "the stream begins with %s; send RUN_STARTED first", v->place.type);
    begin_run(v, true);
    return true;
}

static void judge_echo(agui_validator *v, const struct event *event) {
    struct run *run = &v->run;
    const struct request *request = &v->request;
    v->stream.last_run_start = v->place;
    v->stream.requested_run_seen |= run->ids.run == request->ids.run;
    run->maybe_history = request->informs && differ(run->ids.run, request->ids.run);
    if (differ(run->ids.thread, request->ids.thread) && !v->stream.echo_reported) {
        v->stream.echo_reported = true;
        report(v, CHECK_IDS_NOT_ECHOED, here(v, "/threadId"),
               "threadId %s is not the request's; echo the request's threadId and runId",
               jvalue_show(event_field(event, FIELD_THREAD_ID)).text);
    }
}

static void judge_run_id(agui_validator *v, struct jvalue run_id) {
    bool is_new = false;
    struct mark *start =
        ids_get(v, v->run.ids.thread << 1 | SPACE_DERIVED, run_id, sizeof *start, &is_new);
    if (!start) {
        return;
    }
    if (!is_new && !v->run.displaced_ids.run) {
        report(v, CHECK_RUN_ID_REUSED, related_to(start->value, here(v, "/runId")),
               "runId %s belongs to a run that has ended; give each run its own",
               show(start->entry.key).text);
    }
    start->value = v->place.index;
}

/* The echo tells what the agent was given. A request that we saw ourselves knows better. */
static void read_echoed_input(agui_validator *v, struct jvalue input) {
    enum { MESSAGES, TOOLS, STATE };
    static const char *const names[] = {"messages", "tools", "state"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(input, COUNT_OF(names), names, found);
    history_read(v, found[MESSAGES], HISTORY_ECHO);
    if (v->request.informs) {
        return;
    }
    v->run.tools_known = found[TOOLS].kind == J_ARRAY;
    tools_add(v, found[TOOLS], true);
    if (!document_is_known(&v->state.document) && found[STATE].kind > J_NULL) {
        state_adopt(v, found[STATE], STATE_FROM_STREAM);
    }
}

void on_run_started(agui_validator *v, const struct event *event) {
    struct run before = v->run;
    bool interrupts_run = before.phase == RUN_OPEN && !before.implicit;
    if (interrupts_run) {
        report(v, CHECK_RUN_STARTED_TWICE, related_to(before.started_at, here(v, NULL)),
               "RUN_STARTED comes while a run is open; end that one with RUN_FINISHED or RUN_ERROR "
               "first, and do not pass on an inner agent's RUN_STARTED");
    }
    if (repeats_open_run(v, event)) {
        return;
    }
    if (before.phase != RUN_OPEN || interrupts_run) {
        begin_run(v, false);
    }
    v->run.implicit = false;
    v->run.started_at = v->place.index;
    v->run.ids = ids_of(v, event);
    v->run.displaced_ids = interrupts_run ? before.ids : (struct run_ids){0};
    judge_echo(v, event);
    judge_run_id(v, event_field(event, FIELD_RUN_ID));
    if (v->request.informs && v->request.malformed) {
        v->request.malformed = false;
        report(v, CHECK_MALFORMED_REQUEST_ACCEPTED, here(v, NULL),
               "a run starts on a malformed request; refuse it with an error status instead");
    }
    judge_run_version(v, event_field(event, FIELD_PROTOCOL_VERSION));
    read_echoed_input(v, event_field(event, FIELD_INPUT));
    thread_note_run(v);
}

static void judge_closing_id(agui_validator *v, const struct event *event, enum field field,
                             fingerprint started, fingerprint displaced) {
    struct jvalue id = event_field(event, field);
    fingerprint sent = fingerprint_of(v, id);
    if (differ(sent, started) && sent != displaced) {
        struct pointer pointer = pointer_format("/%s", field_names[field].text);
        report(v, CHECK_RUN_IDS_DIFFER, related_to(v->run.started_at, here(v, pointer.text)),
               "RUN_FINISHED has %s %s, unlike its RUN_STARTED; repeat the run's own ids",
               field_names[field].text, jvalue_show(id).text);
    }
}

void on_run_finished(agui_validator *v, const struct event *event) {
    const struct run *run = &v->run;
    agui_outcome outcome = outcome_named_by(event);
    judge_closing_id(v, event, FIELD_THREAD_ID, run->ids.thread, run->displaced_ids.thread);
    judge_closing_id(v, event, FIELD_RUN_ID, run->ids.run, run->displaced_ids.run);
    judge_open_items(v, SPACE_TEXT);
    judge_open_items(v, SPACE_CALL);
    judge_open_steps(v);
    judge_open_items(v, SPACE_SPAN);
    judge_open_items(v, SPACE_REASONING);
    judge_active_subagents(v);
    content_judge_held(v, outcome == AGUI_OUTCOME_CANCELLED);
    judge_outcome(v, event);
    end_run(v, outcome);
}

void on_run_error(agui_validator *v, const struct event *event) {
    content_judge_held(v, true);
    judge_usage(v, event);
    end_run(v, AGUI_OUTCOME_RUN_ERROR);
}
