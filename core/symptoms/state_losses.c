#include "core/symptoms/state_losses.h"

enum loss_kind {
    LOSS_NONE,
    LOSS_OF_KEY,
    LOSS_BY_RETURN,    /* a value, as the whole state went back to an earlier one */
    LOSS_BY_SHRINKING, /* the end of a list, while the rest of the state moved on */
};

struct loss {
    enum loss_kind kind;
    struct part lost;
    fingerprint stale; /* what the snapshot has instead; 0 for a key */
    fingerprint seen;  /* what the last state had */
    struct key_name name;
    struct place place;
    int64_t back_at; /* NO_EVENT until it first comes back */
    bool is_back;    /* in the last state */
};

static size_t count_of(const struct losses *losses) {
    return losses->list.size / sizeof(struct loss);
}

static struct loss *loss_at(const struct losses *losses, size_t index) {
    return (struct loss *)(void *)losses->list.data + index;
}

static void drop(struct losses *losses, struct loss *loss) {
    *loss = *loss_at(losses, count_of(losses) - 1);
    losses->list.size -= sizeof *loss;
}

/* Emptying an object is a way to clear it, unless that is a step back. */
static bool key_has_vanished(const struct outline *before, const struct part *part,
                             const struct outline *after, bool is_return) {
    const struct part *holder =
        outline_find(after, outline_at(before, part->parent)->path, part->parent);
    if (part->is_in_array || !holder || holder->kind != J_OBJECT || holder->omits_children) {
        return false;
    }
    return part->depth == 1 || !part_is_empty(holder) || part->marks & MARK_FROM_REQUEST ||
           is_return;
}

/* A lone word or flag that goes back and forth is a status. In a list, it marks an item as done. */
static bool was_further_on(const struct part *part, const struct part *stale) {
    if (part->kind == J_NUMBER || part->kind >= J_ARRAY) {
        return stale->kind == J_NULL || (stale->kind == part->kind && stale->amount < part->amount);
    }
    return part->is_prose || part->is_in_array;
}

static enum loss_kind kind_of_change(const struct part *part, const struct part *stale,
                                     bool is_return) {
    if (stale->value == part->value || !was_further_on(part, stale)) {
        return LOSS_NONE;
    }
    if (is_return) {
        return part->depth || part->kind != J_OBJECT ? LOSS_BY_RETURN : LOSS_NONE;
    }
    /* A list from the request is often emptied while it is loaded again. */
    bool is_reloaded = part_is_empty(stale) && part->marks & MARK_FROM_REQUEST;
    return part->kind == J_ARRAY && !is_reloaded ? LOSS_BY_SHRINKING : LOSS_NONE;
}

bool takes_from_request(const struct state_view *before, const struct state_view *snapshot) {
    for (size_t i = 0; i < outline_count(&before->outline); i++) {
        const struct part *part = outline_at(&before->outline, i);
        const struct part *stale = outline_find(&snapshot->outline, part->path, i);
        bool is_telling = part->is_prose || part->kind == J_NUMBER || part->kind == J_ARRAY;
        if (stale && is_telling && part_is_content(part) &&
            kind_of_change(part, stale, true) != LOSS_NONE) {
            return true;
        }
    }
    return false;
}

/* A loss that came back has been lost again, and the later one tells as much. */
static void keep(struct losses *losses, const struct loss *loss) {
    for (size_t i = 0; i < count_of(losses); i++) {
        if (loss_at(losses, i)->lost.path == loss->lost.path) {
            struct loss *first = loss_at(losses, i);
            *first = first->kind == LOSS_OF_KEY && loss->kind == LOSS_OF_KEY ? *first : *loss;
            return;
        }
    }
    if (!losses->list.account) {
        losses->list = scratch_buffer(losses->ctx);
    }
    if (count_of(losses) < MOST_LOSSES &&
        !buffer_append(&losses->list, (struct slice){(const char *)loss, sizeof *loss})) {
        skip_rule(losses->ctx, SKIP_NO_MEMORY,
                  loss->kind == LOSS_OF_KEY ? RULE_AGUI2009 : RULE_AGUI2011);
    }
}

void losses_note(struct losses *losses, const struct state_view *before,
                 const struct state_view *snapshot, bool is_return) {
    for (size_t i = 0; i < outline_count(&before->outline); i++) {
        const struct part *part = outline_at(&before->outline, i);
        if (part->marks & MARK_PLUMBING || part_is_empty(part)) {
            continue;
        }
        const struct part *stale = outline_find(&snapshot->outline, part->path, i);
        enum loss_kind kind = LOSS_NONE;
        if (stale && part_is_content(part)) {
            kind = kind_of_change(part, stale, is_return);
        } else if (!stale &&
                   key_has_vanished(&before->outline, part, &snapshot->outline, is_return)) {
            kind = LOSS_OF_KEY;
        }
        if (kind != LOSS_NONE) {
            keep(losses, &(struct loss){.kind = kind,
                                        .lost = *part,
                                        .stale = stale ? stale->value : 0,
                                        .seen = stale ? stale->value : 0,
                                        .name = key_name_of(outline_name(&before->outline, part)),
                                        .place = losses->ctx->place,
                                        .back_at = NO_EVENT});
        }
    }
}

static bool report_loss(struct context *ctx, const struct loss *loss) {
    struct site site = related_to(loss->back_at, site_at(&loss->place, "/snapshot"));
    site.rests_on_request = loss->lost.marks & MARK_FROM_REQUEST;
    if (loss->kind == LOSS_OF_KEY) {
        return report(ctx, CHECK_STATE_KEY_FLICKERS, site,
                      "part of the app goes blank and comes back: the snapshot lacks %s %s, which "
                      "returns later in the run; put the whole state in every snapshot, or send a "
                      "STATE_DELTA",
                      loss->lost.depth == 1 ? "the key" : "a key inside",
                      key_name_show(&loss->name).text);
    }
    return report(ctx, CHECK_STATE_LOSES_PROGRESS, site,
                  "the progress in %s jumps back: the snapshot has an earlier value, and what it "
                  "lost returns later in the run; build each snapshot from all that the run has "
                  "sent",
                  loss->name.size ? key_name_show(&loss->name).text : "the state");
}

enum comeback {
    COMEBACK_NONE,
    COMEBACK_IF_IT_STAYS, /* scratch values come back too, but are gone when the run ends */
    COMEBACK_SURE,
};

static enum comeback comeback_of(struct context *ctx, const struct loss *loss,
                                 const struct part *part, struct jvalue state) {
    const struct part *lost = &loss->lost;
    bool continues = (lost->is_prose || lost->kind == J_ARRAY) &&
                     part_continues(part, state, lost, &ctx->hash_key, &ctx->account);
    bool has_grown = continues && part->amount > lost->amount;
    bool has_counted_on =
        lost->kind == J_NUMBER && part->kind == J_NUMBER && part->amount > lost->amount;
    if (loss->kind == LOSS_BY_SHRINKING) {
        return has_grown ? COMEBACK_IF_IT_STAYS : COMEBACK_NONE;
    }
    if (has_grown) {
        return COMEBACK_SURE;
    }
    if (loss->kind == LOSS_OF_KEY && lost->depth == 1) {
        bool may_be_scratch = !(lost->marks & MARK_FROM_REQUEST) && lost->kind < J_ARRAY &&
                              (lost->kind != J_NUMBER || lost->marks & MARK_SIGNAL);
        return may_be_scratch ? COMEBACK_IF_IT_STAYS : COMEBACK_SURE;
    }
    return continues || has_counted_on || part->value == lost->value ? COMEBACK_IF_IT_STAYS
                                                                     : COMEBACK_NONE;
}

/* Returns false for a loss that proves to be none: its place was filled afresh. */
static bool follow(struct context *ctx, struct loss *loss, const struct part *part,
                   struct jvalue state, bool *has_reported) {
    fingerprint value = part ? part->value : 0;
    if (value == loss->seen) {
        return true;
    }
    loss->seen = value;
    enum comeback comeback = part ? comeback_of(ctx, loss, part, state) : COMEBACK_NONE;
    loss->is_back = comeback != COMEBACK_NONE;
    if (loss->is_back && loss->back_at == NO_EVENT) {
        loss->back_at = ctx->place.index;
    }
    if (comeback == COMEBACK_SURE) {
        *has_reported = *has_reported || report_loss(ctx, loss);
        return false;
    }
    return loss->is_back || value == loss->stale;
}

bool losses_judge(struct losses *losses, const struct state_view *view, struct jvalue state) {
    bool has_reported = false;
    for (size_t i = 0; i < count_of(losses);) {
        struct loss *loss = loss_at(losses, i);
        const struct part *part = outline_find(&view->outline, loss->lost.path, 0);
        if (follow(losses->ctx, loss, part, state, &has_reported)) {
            i++;
        } else {
            drop(losses, loss);
        }
    }
    return has_reported;
}

void losses_judge_last(struct losses *losses) {
    for (size_t i = 0; i < count_of(losses); i++) {
        if (loss_at(losses, i)->is_back && report_loss(losses->ctx, loss_at(losses, i))) {
            return;
        }
    }
}

void losses_miss_state(struct losses *losses) {
    for (size_t i = count_of(losses); i-- > 0;) {
        struct loss *loss = loss_at(losses, i);
        if (loss->kind != LOSS_OF_KEY && !loss->is_back) {
            drop(losses, loss);
        }
    }
}

void losses_clear(struct losses *losses) {
    buffer_fini(&losses->list);
}
