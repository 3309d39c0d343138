#include "core/symptoms/state_predictions.h"

enum { MOST_OPEN_CALLS = 16 };

struct prediction {
    fingerprint tool;
    fingerprint key;      /* a path in the state */
    fingerprint argument; /* a path in the arguments; 0 for all of them */
    struct key_name name;
    fingerprint old;         /* the key's value before the call; 0 if it had none */
    const struct item *call; /* the latest one whose arguments gave it another */
    /* A snapshot that came while the arguments did, which may yet turn out to change nothing. */
    const struct item *overtaken;
    struct place overtaken_at;
};

static size_t count_of(const struct predictions *predictions) {
    return predictions->list.size / sizeof(struct prediction);
}

static struct prediction *prediction_at(const struct predictions *predictions, size_t index) {
    return (struct prediction *)(void *)predictions->list.data + index;
}

static fingerprint value_at(const struct outline *outline, fingerprint path) {
    const struct part *part = outline_find(outline, path, 0);
    return part ? part->value : 0;
}

static bool is_pending(const struct item *call) {
    return call && !call->run.answered && !call->has_answer;
}

static bool is_declared(const struct predictions *predictions, const struct prediction *another) {
    for (size_t i = 0; i < count_of(predictions); i++) {
        const struct prediction *prediction = prediction_at(predictions, i);
        if (prediction->tool == another->tool && prediction->key == another->key) {
            return true;
        }
    }
    return false;
}

void predictions_add(struct predictions *predictions, struct jvalue declared,
                     const struct state_view *view) {
    enum { KEY, TOOL, ARGUMENT };
    static const char *const names[] = {"state_key", "tool", "tool_argument"};
    struct context *ctx = predictions->items->ctx;
    if (!predictions->list.account) {
        predictions->list = scratch_buffer(ctx);
    }
    for (struct jwalk walk = jwalk_items(declared);
         count_of(predictions) < MOST_PREDICTIONS && jwalk_next(&walk);) {
        struct jvalue found[COUNT_OF(names)];
        jvalue_pick(walk.value, COUNT_OF(names), names, found);
        struct prediction prediction = {.tool = fingerprint_of(ctx, found[TOOL])};
        struct slice argument = text_of(ctx, found[ARGUMENT]);
        prediction.argument = argument.size ? outline_path_of(&ctx->hash_key, argument) : 0;
        struct slice key = text_of(ctx, found[KEY]);
        if (!key.data || !prediction.tool) {
            continue;
        }
        prediction.key = outline_path_of(&ctx->hash_key, key);
        prediction.name = key_name_of(key);
        prediction.old = value_at(&view->outline, prediction.key);
        struct slice bytes = {(const char *)&prediction, sizeof prediction};
        if (!is_declared(predictions, &prediction) && !buffer_append(&predictions->list, bytes)) {
            skip_rule(ctx, SKIP_NO_MEMORY, RULE_AGUI2011);
        }
    }
}

static bool report_overwritten(struct context *ctx, const struct prediction *prediction,
                               const struct place *place) {
    return report(ctx, CHECK_STATE_LOSES_PREDICTION,
                  about(prediction->call->tool_name,
                        related_to(prediction->call->opened_at, site_at(place, "/snapshot"))),
                  "the value predicted for %s disappears: the snapshot puts the old one back while "
                  "tool call %s is pending; put the predicted value in it, or send none until the "
                  "call has its result",
                  key_name_show(&prediction->name).text, show(prediction->call->entry.key).text);
}

bool predictions_on_arguments(struct predictions *predictions, const struct item *call,
                              struct jvalue arguments) {
    struct context *ctx = predictions->items->ctx;
    struct outline outline = {0};
    bool has_reported = false;
    for (size_t i = 0; i < count_of(predictions) && !has_reported; i++) {
        struct prediction *prediction = prediction_at(predictions, i);
        if (prediction->tool != call->traits.values[0] || call->run.call != CALL_NEW) {
            continue;
        }
        if (!outline_count(&outline) &&
            !outline_make(&outline, arguments, &ctx->hash_key, &ctx->account)) {
            skip_rule(ctx, SKIP_NO_MEMORY, RULE_AGUI2011);
            break;
        }
        fingerprint predicted = prediction->argument ? value_at(&outline, prediction->argument)
                                                     : outline_at(&outline, 0)->value;
        prediction->call = predicted && predicted != prediction->old ? call : NULL;
        has_reported = prediction->call && prediction->overtaken == call &&
                       report_overwritten(ctx, prediction, &prediction->overtaken_at);
    }
    outline_fini(&outline);
    return has_reported;
}

static const struct item *find_streaming_call(const struct items *items, fingerprint tool) {
    const struct item *call = TAILQ_FIRST(&items->open[SPACE_CALL]);
    for (size_t i = 0; call && i < MOST_OPEN_CALLS; i++, call = TAILQ_NEXT(call, open_link)) {
        if (call->traits.values[0] == tool && call->text.size) {
            return call;
        }
    }
    return NULL;
}

bool predictions_on_snapshot(struct predictions *predictions, const struct state_view *snapshot) {
    struct context *ctx = predictions->items->ctx;
    for (size_t i = 0; i < count_of(predictions) && !state_view_root(snapshot)->omits_children;
         i++) {
        struct prediction *prediction = prediction_at(predictions, i);
        const struct item *streaming = find_streaming_call(predictions->items, prediction->tool);
        fingerprint value = value_at(&snapshot->outline, prediction->key);
        if (!streaming && !is_pending(prediction->call)) {
            prediction->old = value;
        } else if (value != prediction->old) {
            continue;
        } else if (is_pending(prediction->call)) {
            return report_overwritten(ctx, prediction, NULL);
        } else if (prediction->overtaken != streaming) {
            prediction->overtaken = streaming;
            prediction->overtaken_at = ctx->place;
        }
    }
    return false;
}

bool predictions_are_pending(const struct predictions *predictions) {
    bool has_one = false;
    for (size_t i = 0; i < count_of(predictions); i++) {
        has_one |= is_pending(prediction_at(predictions, i)->call);
    }
    return has_one;
}

void predictions_clear(struct predictions *predictions) {
    buffer_fini(&predictions->list);
}
