#include "core/symptoms/reload.h"

void reload_watch_on_event(struct reload_watch *watch, const struct event *event) {
    struct context *ctx = watch->chat->ctx;
    fingerprint answered = watch->thread->glimpse.answered;
    watch->is_reopened = false;
    if (!answered || event->type != EVENT_RUN_FINISHED) {
        return;
    }
    watch->reopened_at = ctx->place;
    struct jvalue interrupts = jvalue_get(event_field(event, FIELD_OUTCOME), "interrupts");
    for (struct jwalk walk = jwalk_items(interrupts); jwalk_next(&walk);) {
        watch->is_reopened |= fingerprint_of(ctx, jvalue_get(walk.value, "id")) == answered;
    }
}

/* After a question that went to another replica, an agent may well use the id again. */
static bool ends_on_remembered_turn(const struct reload_watch *watch) {
    const struct chat_id *question = watch->chat->question;
    return !question ||
           table_probe(&watch->chat->ctx->hash_key, SPACE_MESSAGE, question->entry.key).hash ==
               watch->thread->glimpse.question;
}

void judge_reload(const struct reload_watch *watch) {
    if (watch->is_reopened && ends_on_remembered_turn(watch)) {
        report(watch->chat->ctx, CHECK_REPLAY_REOPENS_INTERRUPT,
               site_at(&watch->reopened_at, "/outcome/interrupts"),
               "after a reload the user is asked again what they have answered, as the replay ends "
               "with an interrupt that was resumed; replay the run that resumed it too");
    }
}
