#include "core/a2ui/origins.h"

#include "core/json/patch.h"

/* The buffer never shrinks, so the room that removals leave stays charged, and is used first. */
static bool append(struct a2ui *a2ui, struct origins *origins, struct origin origin) {
    if (origins->spare_count) {
        origins->spare_count--;
        return buffer_append(&origins->items, BYTES_OF(origin));
    }
    return a2ui_append(a2ui, &origins->bytes, &origins->items, BYTES_OF(origin));
}

void origins_reset(struct a2ui *a2ui, struct origins *origins, const struct list_key *key,
                   struct place place, size_t count) {
    buffer_fini(&origins->items);
    a2ui_refund(a2ui, &origins->bytes, origins->bytes);
    *origins = (struct origins){.key = key, .items = buffer_with_limit(SIZE_MAX)};
    uint32_t index = 0;
    while (key && index < count &&
           append(a2ui, origins, (struct origin){place, key->pointer, index, false})) {
        index++;
    }
}

bool patches_are_affordable(struct a2ui *a2ui) {
    if (a2ui->patch_credit_bytes < -(int64_t)limit_of(a2ui->ctx, AGUI_LIMIT_A2UI_BYTES)) {
        skip_from_here(a2ui->ctx, SKIP_A2UI_SIZE, NEED_SURFACES);
    }
    return a2ui_applies(a2ui->ctx);
}

/* How a patch's path lies to the list. */
struct target {
    enum { ELSEWHERE, WHOLE_LIST, MESSAGE, INSIDE_MESSAGE } kind;
    size_t index;
};

/* The patch has applied, so whatever stands for an index is one. */
static struct target locate(struct context *ctx, const struct origins *origins,
                            struct jvalue path) {
    struct slice rest = text_of(ctx, path);
    slice_split(&rest, '/');
    if (rest.data && !slice_is(slice_split(&rest, '/'), origins->key->name)) {
        return (struct target){ELSEWHERE, 0};
    }
    if (!rest.data) {
        return (struct target){WHOLE_LIST, 0};
    }
    struct slice token = slice_split(&rest, '/');
    struct target target = {rest.data ? INSIDE_MESSAGE : MESSAGE, 0};
    for (size_t i = 0; i < token.size; i++) {
        target.index = target.index * 10 + (size_t)(token.data[i] - '0');
    }
    target.index = slice_is(token, "-") ? origins_count(origins) : target.index;
    return target;
}

struct follower {
    struct a2ui *a2ui;
    struct origins *origins;
    enum list_change change;
    bool lost_track;
};

static void follow_edit(struct follower *follower, enum patch_op op, struct target target,
                        struct origin origin) {
    struct origins *origins = follower->origins;
    size_t count = origins_count(origins);
    if (target.kind == ELSEWHERE) {
        return;
    }
    bool inserts = target.kind == MESSAGE && op == PATCH_ADD;
    if (target.kind == WHOLE_LIST || target.index >= count + inserts ||
        (inserts && !append(follower->a2ui, origins, origin))) {
        follower->lost_track = true;
        return;
    }
    struct origin *at = origins_at(origins, target.index);
    if (target.kind == MESSAGE && op != PATCH_REPLACE) {
        follower->a2ui->patch_credit_bytes -= (int64_t)(count - target.index);
    }
    if (inserts) {
        memmove(at + 1, at, (count - target.index) * sizeof *at);
    }
    if (target.kind == MESSAGE && op == PATCH_REMOVE) {
        memmove(at, at + 1, (count - target.index - 1) * sizeof *at);
        origins->items.size -= sizeof *at;
        origins->spare_count++;
    } else if (target.kind == MESSAGE && origin.is_patch_value) {
        *at = origin;
    } else {
        /* The event does not hold the whole message, so point into the patched content. */
        *at = (struct origin){origin.place, origins->key->pointer, (uint32_t)target.index, false};
    }
    bool extends = target.index == count && origin.is_patch_value;
    follower->change =
        extends && follower->change != LIST_REWRITTEN ? LIST_EXTENDED : LIST_REWRITTEN;
}

static void follow_step(struct follower *follower, const struct jwalk *listed) {
    struct context *ctx = follower->a2ui->ctx;
    struct patch_step step = patch_read_step(listed->value);
    bool has_source = step.op == PATCH_MOVE || step.op == PATCH_COPY;
    struct origin origin = {ctx->place, "/patch", (uint32_t)listed->index, !has_source};
    if (step.op == PATCH_MOVE) {
        follow_edit(follower, PATCH_REMOVE, locate(ctx, follower->origins, step.from), origin);
    }
    if (step.op != PATCH_TEST && step.op != PATCH_UNKNOWN_OP) {
        follow_edit(follower, has_source ? PATCH_ADD : step.op,
                    locate(ctx, follower->origins, step.path), origin);
    }
}

enum list_change origins_follow(struct a2ui *a2ui, struct origins *origins, struct jvalue steps,
                                const struct list_key *key, size_t count) {
    struct follower follower = {a2ui, origins, LIST_UNCHANGED, !key || key != origins->key};
    for (struct jwalk walk = jwalk_items(steps);
         !follower.lost_track && patches_are_affordable(a2ui) && jwalk_next(&walk);) {
        follow_step(&follower, &walk);
    }
    if (follower.lost_track || origins_count(origins) != count) {
        a2ui->patch_credit_bytes -= (int64_t)(count * sizeof(struct origin));
        origins_reset(a2ui, origins, key, a2ui->ctx->place, count);
        return LIST_REWRITTEN;
    }
    return follower.change;
}
