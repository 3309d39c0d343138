#include "core/rules/state.h"

void state_lose(struct shared_state *state) {
    document_forget(&state->document);
    state->knowledge = STATE_LOST;
}

void state_adopt(struct shared_state *state, struct jvalue value, enum state_knowledge knowledge) {
    state->knowledge = knowledge;
    skip_rule_for_tree(state->ctx, document_set(&state->document, &state->ctx->trees, value),
                       RULE_AGUI302);
}

void on_state_snapshot(struct shared_state *state, const struct event *event) {
    struct jvalue snapshot = event_field(event, FIELD_SNAPSHOT);
    if (!jvalue_exists(snapshot)) {
        state_lose(state);
        return;
    }
    if (state->has_deltas) {
        report(state->ctx, CHECK_SNAPSHOT_AFTER_DELTAS, here(NULL),
               "the snapshot replaces what this run's deltas built; make sure it includes them");
    }
    state->has_deltas = false;
    if (state->before_snapshot) {
        state->before_snapshot(state->watcher);
    }
    state_adopt(state, snapshot, STATE_FROM_STREAM);
}

static bool judge_operations(struct context *ctx, const struct patch *patch) {
    struct patch_flaws flaws = patch_find_flaws(patch);
    if (jvalue_exists(flaws.unknown_op)) {
        struct pointer pointer = pointer_format("/delta/%zu/op", flaws.unknown_index);
        report(ctx, CHECK_PATCH_OP_UNKNOWN,
               info_if(ctx->version.is_unsupported, here(pointer.text)),
               "clients drop the operation %s; use add, remove, replace, move, copy or test",
               jvalue_show(flaws.unknown_op).text);
    }
    if (flaws.cause) {
        struct pointer pointer = pointer_format("/delta/%zu%s", flaws.index, flaws.member);
        report(ctx, CHECK_PATCH_MALFORMED, here(pointer.text),
               "operation %zu of the delta %s; write it as RFC 6902 does", flaws.index,
               flaws.cause);
    }
    return !flaws.cause;
}

void on_state_delta(struct shared_state *state, const struct event *event) {
    struct patch patch;
    patch_read(&patch, event_field(event, FIELD_DELTA));
    if (patch.steps.kind != J_ARRAY || !judge_operations(state->ctx, &patch)) {
        state_lose(state);
        return;
    }
    if (state->knowledge == STATE_NEVER_SET && !state->has_deltas) {
        report(state->ctx, CHECK_DELTA_BEFORE_SNAPSHOT, here(NULL),
               "a delta comes before any snapshot, so it cannot be checked; supply the request, or "
               "send a STATE_SNAPSHOT first");
    }
    state->has_deltas = true;
    if (document_is_known(&state->document)) {
        struct site site = here(NULL);
        site.rests_on_request = state->knowledge == STATE_FROM_REQUEST;
        judge_patch(state->ctx, &state->document, event, &patch, site);
    }
}
