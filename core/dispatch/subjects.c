/* The subject of a finding whose rule has named none. This runs only for findings. */
#include "core/dispatch/dispatch.h"

/* A tool runs between its call and its result, so that is where one crashes or hangs. A frontend's
 * tool runs only after the stream. */
static bool is_under_way(const struct context *ctx, const struct item *call) {
    return call->run.open ||
           (!call->run.answered && !call->has_answer && !call_is_frontend(ctx, call));
}

static fingerprint find_work_under_way(const struct groups *groups) {
    struct context *ctx = groups->ctx;
    struct tool_set tools = {0};
    for (const struct item *call = STAILQ_FIRST(&groups->calls.in_run); call;
         call = STAILQ_NEXT(call, call_link)) {
        tool_set_add(ctx, &tools, is_under_way(ctx, call) ? call->tool_name : 0);
    }
    for (const struct item *call = SLIST_FIRST(&groups->history.last_turn_calls); call;
         call = SLIST_NEXT(call, turn_link)) {
        tool_set_add(ctx, &tools, is_under_way(ctx, call) ? call->tool_name : 0);
    }
    if (tools.count) {
        return subject_keep_tools(ctx, &tools);
    }
    struct slice innermost = NO_SLICE;
    for (const struct step *step = TAILQ_FIRST(&groups->steps.open); step;
         step = TAILQ_NEXT(step, open_link)) {
        innermost = step->entry.key;
    }
    return subject_keep_step(ctx, innermost);
}

static fingerprint find_in_event(struct groups *groups, const struct event *event) {
    struct context *ctx = groups->ctx;
    struct jvalue name = event_string(event, FIELD_TOOL_CALL_NAME);
    struct jvalue id = event_string(event, FIELD_TOOL_CALL_ID);
    const struct chunk_stream *chunks = TAILQ_FIRST(&groups->chunks.open[SPACE_CALL]);
    if (jvalue_exists(name)) {
        return subject_keep_tool(ctx, text_of(ctx, name));
    }
    if (event->type == EVENT_REASONING_ENCRYPTED_VALUE) {
        id = event_string(event, FIELD_ENTITY_ID);
    }
    if (jvalue_exists(id)) {
        return tool_of_call(&groups->ids, id);
    }
    if (event->type == EVENT_TOOL_CALL_CHUNK && chunks && chunks->item) {
        return chunks->item->tool_name;
    }
    return subject_keep_step(ctx, text_of(ctx, event_string(event, FIELD_STEP_NAME)));
}

/* It is remembered, as one event with a huge id may draw many findings. */
static fingerprint subject_of_event(struct groups *groups) {
    struct context *ctx = groups->ctx;
    if (groups->subject_found_at != ctx->summary.events) {
        /* The rule that is reporting may still need the text in the scratch buffer. */
        struct buffer scratch = ctx->scratch;
        ctx->scratch = scratch_buffer(ctx);
        groups->subject = find_in_event(groups, groups->event);
        groups->subject_found_at = ctx->summary.events;
        buffer_fini(&ctx->scratch);
        ctx->scratch = scratch;
    }
    return groups->subject;
}

fingerprint find_subject(void *owner, enum check check, const struct place *place) {
    struct groups *groups = owner;
    switch (check) {
    case CHECK_RUN_NOT_TERMINATED:
    case CHECK_DROPPED_IN_RUN:
    case CHECK_FRAME_CUT:
    case CHECK_SILENCE_TOO_LONG:
    case CHECK_CLIENT_GIVES_UP:
        return is_lost(groups->ctx, NEED_IDS) ? 0 : find_work_under_way(groups);
    default:
        return groups->event && place->index == groups->ctx->place.index ? subject_of_event(groups)
                                                                         : 0;
    }
}
