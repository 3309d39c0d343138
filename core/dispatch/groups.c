/* The life of the groups' state, and which group builds on which. */
#include "core/dispatch/dispatch.h"

void groups_init(struct groups *groups, struct context *ctx, const struct framer *framer) {
    struct ids *ids = &groups->ids;
    struct a2ui_rules *a2ui = &groups->a2ui;
    struct calls *calls = &groups->calls;
    *groups = (struct groups){
        .ctx = ctx,
        .framer = framer,
        .ids = {.ctx = ctx},
        .hygiene = {.ctx = ctx},
        .runs = {.ctx = ctx, .ids = ids},
        .timing = {.ctx = ctx, .run = &groups->runs.current},
        .a2ui = {.ctx = ctx},
        .subagents = {.ctx = ctx, .ids = ids},
        .steps = {.ctx = ctx, .ids = ids},
        .calls = {.ctx = ctx, .ids = ids, .a2ui = a2ui},
        .content = {.ctx = ctx, .calls = calls},
        .items = {.ctx = ctx, .ids = ids, .calls = calls, .content = &groups->content},
        .chunks = {.ctx = ctx, .ids = ids, .items = &groups->items},
        .state = {.ctx = ctx},
        .activities = {.ctx = ctx, .ids = ids, .a2ui = a2ui},
        .thread = {.ctx = ctx, .ids = ids},
        .history = {.ctx = ctx,
                    .ids = ids,
                    .activities = &groups->activities,
                    .thread = &groups->thread},
    };
    ctx->findings.find_subject = find_subject;
    ctx->findings.finder = groups;
    chunks_init(&groups->chunks);
    conversation_init(&groups->conversation, ctx);
    symptoms_init(&groups->symptoms, &groups->conversation.chat, &groups->items,
                  &groups->runs.current, &groups->state, &groups->thread);
    groups_reset(groups);
}

void groups_reset(struct groups *groups) {
    items_reset(&groups->items);
    calls_reset(&groups->calls);
    steps_reset(&groups->steps);
    TAILQ_INIT(&groups->subagents.active);
    groups->state.has_deltas = false;
}

void groups_forget_ids(struct groups *groups) {
    activities_clear(&groups->activities);
    SLIST_INIT(&groups->history.last_turn_calls);
    groups->chunks.parent_stream.item = NULL;
    ids_clear(&groups->ids, entity_release);
}

void groups_fini(struct groups *groups) {
    symptoms_fini(&groups->symptoms);
    conversation_fini(&groups->conversation);
    a2ui_free(&groups->a2ui);
    groups_forget_ids(groups);
    state_lose(&groups->state);
    thread_notes_fini(&groups->thread.notes);
}
