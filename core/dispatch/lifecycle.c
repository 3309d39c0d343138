/* The start and the end of a run, which concern every group. */
#include "core/dispatch/dispatch.h"
#include "core/rules/outcome.h"
#include "core/rules/version.h"

void announce_run(struct groups *groups, const struct event *event) {
    if (repeats_open_run(&groups->runs, event)) {
        return;
    }
    if (groups->runs.current.phase != RUN_NONE && !run_awaits_its_start(&groups->runs.current)) {
        a2ui_on_end(&groups->a2ui, A2UI_CUT_OFF);
        findings_begin_run(groups->ctx);
    }
    groups->ctx->version = version_of(groups->ctx, event_field(event, FIELD_PROTOCOL_VERSION));
    runs_set_labels(&groups->runs, event_field(event, FIELD_THREAD_ID),
                    event_field(event, FIELD_RUN_ID));
    if (groups->ctx->on_run) {
        groups->ctx->on_run(groups->ctx->user);
    }
}

bool admit_outside_run(struct groups *groups, const struct event *event) {
    if (event->type == EVENT_RUN_STARTED) {
        return true;
    }
    if (groups->runs.current.phase == RUN_NONE) {
        judge_missing_start(&groups->runs, event);
        return true;
    }
    judge_late_event(&groups->runs, event);
    if (event->type == EVENT_RUN_ERROR && groups->runs.current.outcome != AGUI_OUTCOME_RUN_ERROR) {
        on_run_error(groups, event);
    } else if (event->type == EVENT_STATE_SNAPSHOT || event->type == EVENT_STATE_DELTA) {
        state_lose(&groups->state);
    }
    return false;
}

/* The echo tells what the agent was given. A request that we saw ourselves knows better. */
static void read_echoed_input(struct groups *groups, struct jvalue input) {
    enum { MESSAGES, TOOLS, STATE };
    static const char *const names[] = {"messages", "tools", "state"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(input, COUNT_OF(names), names, found);
    history_read(&groups->history, found[MESSAGES], HISTORY_ECHO);
    if (request_informs(groups->ctx)) {
        return;
    }
    a2ui_on_history(&groups->a2ui, found[MESSAGES]);
    groups->calls.tools_known = found[TOOLS].kind == J_ARRAY;
    tools_add(&groups->ids, found[TOOLS], true);
    if (!document_is_known(&groups->state.document) && found[STATE].kind > J_NULL) {
        state_adopt(&groups->state, found[STATE], STATE_FROM_STREAM);
    }
}

void on_run_started(struct groups *groups, const struct event *event) {
    if (!judge_start_order(&groups->runs, event)) {
        return;
    }
    if (!run_awaits_its_start(&groups->runs.current)) {
        groups_reset(groups);
    }
    if (is_0x(groups->ctx) && groups->runs.current.phase == RUN_CLOSED) {
        groups_forget_ids(groups);
        state_reset(&groups->state);
    }
    run_start(&groups->runs, event);
    judge_run_version(groups->ctx, event_field(event, FIELD_PROTOCOL_VERSION));
    if (!is_0x(groups->ctx)) {
        read_echoed_input(groups, event_field(event, FIELD_INPUT));
    }
    thread_note_run(&groups->thread, groups->runs.current.ids.run);
}

static void end_run(struct groups *groups, const struct event *event, agui_outcome outcome) {
    follow_event(groups, event);
    bool was_cut = outcome == AGUI_OUTCOME_RUN_ERROR || outcome == AGUI_OUTCOME_CANCELLED;
    a2ui_on_end(&groups->a2ui, was_cut ? A2UI_CUT_OFF : A2UI_FINISHED);
    groups_reset(groups);
    run_end(&groups->runs, outcome);
}

void judge_all_left_open(struct groups *groups) {
    judge_open_items(&groups->items, SPACE_TEXT);
    judge_open_items(&groups->items, SPACE_CALL);
    judge_open_steps(&groups->steps);
    judge_open_items(&groups->items, SPACE_SPAN);
    judge_open_items(&groups->items, SPACE_REASONING);
    judge_active_subagents(&groups->subagents);
}

void on_run_finished(struct groups *groups, const struct event *event) {
    agui_outcome outcome = outcome_named_by(event);
    judge_closing_id(&groups->runs, event, FIELD_THREAD_ID);
    judge_closing_id(&groups->runs, event, FIELD_RUN_ID);
    judge_all_left_open(groups);
    content_judge_unfinished(&groups->content, outcome == AGUI_OUTCOME_CANCELLED);
    judge_outcome(&groups->calls, event);
    if (outcome == AGUI_OUTCOME_INTERRUPT) {
        thread_note_interrupts(&groups->thread,
                               jvalue_get(event_field(event, FIELD_OUTCOME), "interrupts"));
    }
    end_run(groups, event, outcome);
}

void on_run_error(struct groups *groups, const struct event *event) {
    content_judge_unfinished(&groups->content, true);
    judge_usage(groups->ctx, event);
    end_run(groups, event, AGUI_OUTCOME_RUN_ERROR);
}
