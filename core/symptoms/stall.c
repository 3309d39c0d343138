#include "core/symptoms/stall.h"

#include "core/json/scan.h"
#include "core/symptoms/shared_limits.h"
#include "core/symptoms/sites.h"

static bool has_waited_too_long(const struct stall_watch *watch) {
    struct moment now = watch->ctx->now;
    struct moment then = watch->wait_began;
    return (now.at - then.at) - (now.proxy_delay - then.proxy_delay) >
           watch->ctx->config->stall_window;
}

static bool is_live(const struct context *ctx) {
    return ctx->source != AGUI_SOURCE_RECORDING && !ctx->summary.replay &&
           !ctx->findings.client_stopped;
}

static double window_in_seconds(const struct context *ctx) {
    return (double)ctx->config->stall_window / 1e6;
}

/* A call may stay open while its tool runs, and one that is sent as chunks always does. */
static bool awaits_arguments(struct context *ctx, const struct item *call) {
    if (!call->run.open) {
        return false;
    }
    if (call->run.text == TEXT_LOST) {
        skip_rule_like(ctx, RULE_AGUI204, RULE_AGUI2017);
        return false;
    }
    struct slice latest = slice_after(buffer_slice(&call->text), call->part_start);
    if (!latest.size) {
        return !call->run.chunked && !call->run.reopened;
    }
    return scan_json(latest, SCAN_MAX_DEPTH).status == SCAN_CUT_SHORT;
}

/* NULL if nothing is being streamed, or if a tool may be at work. */
static const struct item *find_stalled_item(const struct stall_watch *watch) {
    const struct chat_id *approved = watch->delivery->approved;
    if (approved && !approved->result) {
        return NULL;
    }
    const struct item *stalled = TAILQ_FIRST(&watch->items->open[SPACE_TEXT]);
    for (const struct item *call = STAILQ_FIRST(&watch->items->calls->in_run); call;
         call = STAILQ_NEXT(call, call_link)) {
        if (call->run.answered || (call->has_answer && !call->run.open && !call->run.reopened)) {
            continue;
        }
        if (!awaits_arguments(watch->ctx, call)) {
            return NULL;
        }
        stalled = call;
    }
    return stalled;
}

static void judge_wait(struct stall_watch *watch) {
    struct context *ctx = watch->ctx;
    bool applies = is_live(ctx) && ctx->stage == STAGE_EVENTS && watch->run->phase == RUN_OPEN &&
                   config_has_symptoms(ctx->config);
    const struct item *item = applies ? find_stalled_item(watch) : NULL;
    watch->wait_was_judged = true;
    watch->wait_was_reported =
        item && first_time_for(ctx, item->tool_name, CHECK_STALL_IN_OUTPUT) &&
        report(ctx, CHECK_STALL_IN_OUTPUT,
               about(item->tool_name, related_to(item->opened_at, whole_stream())),
               "the answer stops in the middle of %s %s, with no event for over %g s; put a "
               "timeout on the model's stream, and send RUN_ERROR when it passes",
               kind_of(item)->noun, show(item->entry.key).text, window_in_seconds(ctx));
}

void stall_on_time(struct stall_watch *watch) {
    const struct context *ctx = watch->ctx;
    if (!watch->is_timing) {
        watch->is_timing = ctx->stage != STAGE_REQUEST || ctx->request_kind == REQUEST_RUN;
        watch->wait_began = watch->last_look = ctx->now;
    }
    if (watch->events != ctx->summary.events) {
        watch->events = ctx->summary.events;
        watch->wait_began = watch->last_look;
        watch->wait_was_judged = watch->wait_was_reported = false;
    }
    watch->last_look = ctx->now;
    if (has_waited_too_long(watch) && !watch->wait_was_judged) {
        judge_wait(watch);
    }
}

void stall_on_ending(struct stall_watch *watch, agui_ending ending) {
    struct context *ctx = watch->ctx;
    if (ending == AGUI_ENDING_ABANDONED && is_live(ctx) && watch->run->phase != RUN_CLOSED &&
        has_waited_too_long(watch) && !watch->wait_was_reported) {
        report(ctx, CHECK_CLIENT_GIVES_UP,
               related_to((int64_t)ctx->summary.events - 1, whole_stream()),
               "the user sees only a spinner, and the client gives up after over %g s with no "
               "event; put a timeout on the model and on each tool, and send RUN_ERROR when it "
               "passes, or send progress",
               window_in_seconds(ctx));
    }
}
