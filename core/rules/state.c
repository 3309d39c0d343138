#include "core/rules/rules.h"

void state_lose(agui_validator *v) {
    document_forget(&v->state.document);
    v->state.knowledge = STATE_LOST;
}

void state_adopt(agui_validator *v, struct jvalue state, enum state_knowledge knowledge) {
    v->state.knowledge = knowledge;
    skip_rule_for_tree(v, document_set(&v->state.document, &v->trees, state), RULE_AGUI302);
}

void on_state_snapshot(agui_validator *v, const struct event *event) {
    struct jvalue snapshot = event_field(event, FIELD_SNAPSHOT);
    if (!jvalue_exists(snapshot)) {
        state_lose(v);
        return;
    }
    if (v->state.has_deltas) {
        report(v, CHECK_SNAPSHOT_AFTER_DELTAS, here(v, NULL),
               "the snapshot replaces what this run's deltas built; make sure it includes them");
    }
    v->state.has_deltas = false;
    state_adopt(v, snapshot, STATE_FROM_STREAM);
}

static bool judge_operations(agui_validator *v, struct jvalue steps) {
    struct patch_flaws flaws = patch_find_flaws(steps);
    if (jvalue_exists(flaws.unknown_op)) {
        struct pointer pointer = pointer_format("/delta/%zu/op", flaws.unknown_index);
        report(v, CHECK_PATCH_OP_UNKNOWN, info_if(v->version.beyond_us, here(v, pointer.text)),
               "clients drop the operation %s; use add, remove, replace, move, copy or test",
               jvalue_show(flaws.unknown_op).text);
    }
    if (flaws.cause) {
        struct pointer pointer = pointer_format("/delta/%zu%s", flaws.index, flaws.member);
        report(v, CHECK_PATCH_MALFORMED, here(v, pointer.text),
               "operation %zu of the delta %s; write it as RFC 6902 does", flaws.index,
               flaws.cause);
    }
    return !flaws.cause;
}

void on_state_delta(agui_validator *v, const struct event *event) {
    struct shared_state *state = &v->state;
    struct jvalue steps = event_field(event, FIELD_DELTA);
    if (steps.kind != J_ARRAY || !judge_operations(v, steps)) {
        state_lose(v);
        return;
    }
    if (state->knowledge == STATE_NEVER_SET && !state->has_deltas) {
        report(v, CHECK_DELTA_BEFORE_SNAPSHOT, here(v, NULL),
               "a delta comes before any snapshot, so it cannot be checked; supply the request, or "
               "send a STATE_SNAPSHOT first");
    }
    state->has_deltas = true;
    if (document_is_known(&state->document)) {
        struct site site = here(v, NULL);
        site.rests_on_request = state->knowledge == STATE_FROM_REQUEST;
        judge_patch(v, &state->document, event, FIELD_DELTA, CHECK_DELTA_DOES_NOT_APPLY, site);
    }
}
