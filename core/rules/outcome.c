#include "core/rules/outcome.h"

#include "core/catalog/feature_matrix.h"

#include <math.h>

agui_outcome outcome_named_by(const struct event *event) {
    struct jvalue type = jvalue_get(event_field(event, FIELD_OUTCOME), "type");
    return jvalue_is(type, "interrupt")   ? AGUI_OUTCOME_INTERRUPT
           : jvalue_is(type, "cancelled") ? AGUI_OUTCOME_CANCELLED
                                          : AGUI_OUTCOME_SUCCESS;
}

/* An absent count is NaN, which compares false with everything. */
static const char *usage_contradiction(struct jvalue entry) {
    enum { INPUT, OUTPUT, TOTAL, REASONING, CACHED, CACHE_WRITE, COUNTS };
    static const char *const names[COUNTS] = {"inputTokens",       "outputTokens",
                                              "totalTokens",       "reasoningTokens",
                                              "cachedInputTokens", "cacheWriteInputTokens"};
    struct jvalue found[COUNTS];
    double count[COUNTS];
    jvalue_pick(entry, COUNTS, names, found);
    for (size_t i = 0; i < COUNTS; i++) {
        double number = jvalue_number(found[i]);
        count[i] = number >= 0 && number == floor(number) ? number : NAN;
    }
    if (islessgreater(count[TOTAL], count[INPUT] + count[OUTPUT])) {
        return "totalTokens is not inputTokens plus outputTokens";
    }
    if (count[REASONING] > count[OUTPUT]) {
        return "reasoningTokens exceeds outputTokens, which must include them";
    }
    if (fmax(count[CACHED], 0) + fmax(count[CACHE_WRITE], 0) > count[INPUT]) {
        return "cached and cache-write tokens exceed inputTokens, which must include them";
    }
    return NULL;
}

void judge_usage(struct context *ctx, const struct event *event) {
    for (struct jwalk walk = jwalk_items(event_field(event, FIELD_USAGE)); jwalk_next(&walk);) {
        const char *contradiction = usage_contradiction(walk.value);
        if (contradiction) {
            struct pointer pointer = pointer_format("/usage/%zu", walk.index);
            report(ctx, CHECK_USAGE_INCONSISTENT, here(pointer.text),
                   "in usage entry %zu, %s; convert the provider's counts to the protocol's",
                   walk.index, contradiction);
        }
    }
}

static void judge_frontend_interrupts(struct calls *calls, struct jvalue interrupts) {
    const struct item *call = NULL;
    struct tool_set tools = {0};
    for (struct jwalk walk = jwalk_items(interrupts); jwalk_next(&walk);) {
        call = item_find(calls->ids, SPACE_CALL, jvalue_get(walk.value, "toolCallId"));
        if (!call || !call_is_frontend(calls->ctx, call) || call->run.answered ||
            call->has_answer) {
            return;
        }
        tool_set_add(calls->ctx, &tools, call->tool_name);
    }
    if (call) {
        report(
            calls->ctx, CHECK_FRONTEND_CALL_AS_INTERRUPT,
            about(subject_keep_tools(calls->ctx, &tools), resting_on_request(here("/outcome"))),
            "the run is interrupted only for frontend calls such as %s, so the client refuses to "
            "send their results; end it as success",
            show(call->entry.key).text);
    }
}

static void judge_interrupt_ids(struct calls *calls, struct jvalue interrupts) {
    for (struct jwalk walk = jwalk_items(interrupts); jwalk_next(&walk);) {
        bool is_new = false;
        struct id_mark *seen = ids_get(calls->ids, SPACE_INTERRUPT, jvalue_get(walk.value, "id"),
                                       sizeof *seen, &is_new);
        if (seen && !is_new && seen->value == calls->ctx->place.index) {
            struct pointer pointer = pointer_format("/outcome/interrupts/%zu/id", walk.index);
            report(
                calls->ctx, CHECK_INTERRUPT_ID_SHARED, here(pointer.text),
                "two interrupts have the id %s, so one answer would settle both; give each its own",
                show(seen->entry.key).text);
        } else if (seen) {
            seen->value = calls->ctx->place.index;
        }
    }
}

void judge_outcome(struct calls *calls, const struct event *event) {
    enum { TYPE, INTERRUPTS, PENDING };
    static const char *const names[] = {"type", "interrupts", "pendingToolCallIds"};
    struct jvalue outcome = event_field(event, FIELD_OUTCOME);
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(outcome, COUNT_OF(names), names, found);
    agui_outcome named = outcome_named_by(event);
    if (named == AGUI_OUTCOME_CANCELLED && event_field(event, FIELD_RESULT).kind > J_NULL) {
        report(calls->ctx, CHECK_CANCELLED_WITH_RESULT, here("/result"),
               "a cancelled run has a result; leave it out");
    }
    judge_usage(calls->ctx, event);
    if (named == AGUI_OUTCOME_INTERRUPT) {
        calls->ctx->features |= FEATURE_BIT(FEATURE_HUMAN_IN_THE_LOOP);
        judge_frontend_interrupts(calls, found[INTERRUPTS]);
        judge_interrupt_ids(calls, found[INTERRUPTS]);
    } else if (outcome.kind <= J_NULL || jvalue_is(found[TYPE], "success")) {
        judge_unanswered_calls(calls, found[PENDING]);
    }
}
