#include "core/rules/state.h"

/* Of a state's text, which 0.x copies for each delta. */
enum { MOST_COPIED_BYTES = 16 * 1024 };

void state_lose(struct shared_state *state) {
    document_forget(&state->document);
    state->knowledge = STATE_LOST;
}

void state_doubt(struct shared_state *state) {
    if (!is_0x(state->ctx)) {
        state_lose(state);
    }
}

void state_reset(struct shared_state *state) {
    document_forget(&state->document);
    state->knowledge = STATE_NEVER_SET;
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
        if (is_0x(ctx)) {
            return false;
        }
    }
    if (flaws.cause) {
        struct pointer pointer = pointer_format("/delta/%zu%s", flaws.index, flaws.member);
        report(ctx, CHECK_PATCH_MALFORMED, here(pointer.text),
               "operation %zu of the delta %s; write it as RFC 6902 does", flaws.index,
               flaws.cause);
    }
    return !flaws.cause;
}

/* A patch works in place, so only a copy can bring back the state from before one that fails. */
static void judge_patch_as_0x(struct shared_state *state, const struct event *event,
                              const struct patch *patch) {
    struct context *ctx = state->ctx;
    struct document *document = &state->document;
    struct buffer copy = buffer_on_account(&ctx->account, MOST_COPIED_BYTES);
    tree_write(&document->tree, document->root, &copy);
    if (judge_patch(ctx, document, event, patch, here(NULL)) == TREE_OK &&
        !document_is_known(document)) {
        if (copy.status == BUFFER_OK) {
            struct scan_result scan =
                scan_json(buffer_slice(&copy), limit_of(ctx, AGUI_LIMIT_NESTING));
            if (scan.status == SCAN_OK) {
                state_adopt(state, scan.value, STATE_FROM_STREAM);
            }
        } else if (copy.status != BUFFER_FULL) {
            skip_rule(ctx, SKIP_NO_MEMORY, RULE_AGUI302);
        }
    }
    buffer_fini(&copy);
}

void on_state_delta(struct shared_state *state, const struct event *event) {
    struct patch patch;
    patch_read(&patch, event_field(event, FIELD_DELTA));
    if (patch.steps.kind != J_ARRAY || !judge_operations(state->ctx, &patch)) {
        state_doubt(state);
        return;
    }
    if (state->knowledge == STATE_NEVER_SET && !state->has_deltas) {
        report(state->ctx, CHECK_DELTA_BEFORE_SNAPSHOT, here(NULL),
               "a delta comes before any snapshot, so it cannot be checked; %ssend a "
               "STATE_SNAPSHOT first",
               is_0x(state->ctx) ? "" : "supply the request, or ");
    }
    state->has_deltas = true;
    if (document_is_known(&state->document) && is_0x(state->ctx)) {
        judge_patch_as_0x(state, event, &patch);
    } else if (document_is_known(&state->document)) {
        struct site site = here(NULL);
        site.rests_on_request = state->knowledge == STATE_FROM_REQUEST;
        judge_patch(state->ctx, &state->document, event, &patch, site);
    }
}
