#include "core/symptoms/state_erasure.h"

#include "core/symptoms/phrases.h"

/* What became of the top-level keys that came from one source. */
struct fate {
    size_t kept;
    size_t gone;
    const struct part *missed; /* the first that is gone and had content */
};

static bool is_app_key(const struct part *part) {
    return part_is_top_key(part) && !(part->marks & MARK_PLUMBING);
}

size_t count_request_keys(const struct state_view *view) {
    size_t count = 0;
    for (size_t i = 0; i < outline_count(&view->outline); i++) {
        count += is_app_key(outline_at(&view->outline, i));
    }
    return count;
}

/* Of the keys that have all of `marks`. */
static struct fate fate_of(const struct state_view *before, const struct state_view *after,
                           unsigned marks) {
    struct fate fate = {0};
    for (size_t i = 0; i < outline_count(&before->outline); i++) {
        const struct part *part = outline_at(&before->outline, i);
        if (!is_app_key(part) || (part->marks & marks) != marks) {
            continue;
        }
        bool is_kept = outline_find(&after->outline, part->path, i);
        fate.kept += is_kept;
        fate.gone += !is_kept;
        fate.missed = fate.missed || is_kept || !part_is_content(part) ? fate.missed : part;
    }
    return fate;
}

static bool report_erasure(struct context *ctx, const struct state_view *before,
                           const struct part *missed, int64_t last_snapshot_at) {
    struct shown name = show(outline_name(&before->outline, missed));
    const char *including = missed->depth ? ", including " : "";
    if (missed->marks & MARK_FROM_SNAPSHOT) {
        return report(ctx, CHECK_STATE_ERASES_SNAPSHOT,
                      related_to(last_snapshot_at, here("/snapshot")),
                      "earlier work disappears: the snapshot lacks all that the one before it "
                      "brought%s%s; merge each change into the current state, or send a "
                      "STATE_DELTA",
                      including, missed->depth ? name.text : "");
    }
    return report(ctx, CHECK_STATE_ERASES_REQUEST, resting_on_request(here("/snapshot")),
                  "the app's state is wiped: the snapshot lacks all that the request sent%s%s; "
                  "start from the request's state, or send a STATE_DELTA",
                  including, missed->depth ? name.text : "");
}

static bool is_named_as_scratch(const struct state_view *view, const struct part *key) {
    static const char *const words[] = {" scratch", " temp ",     " tmp",      " draft",
                                        " note",    " pending",   " progress", " partial",
                                        " current", " candidate", " option",   " working"};
    return has_phrase(outline_name(&view->outline, key), words, COUNT_OF(words));
}

/* NULL if what is gone may have been dropped on purpose. */
static const struct part *find_erased_key(const struct state_view *before,
                                          const struct state_view *snapshot,
                                          struct erasure_hints hints) {
    bool keeps_nothing = fate_of(before, snapshot, 0).kept == 0;
    struct fate sent = fate_of(before, snapshot, MARK_IN_REQUEST);
    if (sent.missed && sent.gone == hints.request_keys && (keeps_nothing || sent.gone > 1)) {
        return sent.missed;
    }
    /* While other keys stay, one key in place of another is often a result in place of notes. */
    struct fate brought = fate_of(before, snapshot, MARK_FROM_SNAPSHOT);
    bool is_rival = !brought.kept && brought.missed &&
                    (hints.calls_overlapped ||
                     (hints.follows_other_call && !is_named_as_scratch(before, brought.missed))) &&
                    fate_of(snapshot, before, MARK_FROM_SNAPSHOT).missed;
    return keeps_nothing || is_rival ? brought.missed : NULL;
}

bool judge_erasure(struct context *ctx, const struct state_view *before,
                   const struct state_view *snapshot, struct erasure_hints hints) {
    const struct part *old_root = state_view_root(before);
    const struct part *root = state_view_root(snapshot);
    const struct part *missed = NULL;
    if (old_root->kind == J_OBJECT && !old_root->omits_children) {
        missed = root->kind == J_OBJECT && root->omits_children
                     ? NULL
                     : find_erased_key(before, snapshot, hints);
    } else if ((old_root->kind >= J_ARRAY || old_root->is_prose) && part_is_empty(root) &&
               (root->kind == J_NULL || root->kind == J_OBJECT) &&
               old_root->marks & (MARK_FROM_REQUEST | MARK_FROM_SNAPSHOT)) {
        missed = old_root;
    }
    return missed && report_erasure(ctx, before, missed, hints.last_snapshot_at);
}
