#include "core/report/placed.h"

#include <stdlib.h>

static int compare_placed(const void *left, const void *right) {
    const struct placed *a = left;
    const struct placed *b = right;
    return a->under != b->under ? (a->under > b->under) - (a->under < b->under)
                                : (a->order > b->order) - (a->order < b->order);
}

/* A fault in the A2UI of a call's arguments is found when the call ends. Chunks are ended by the
 * event after them, whose type the finding then lacks. NULL for any other finding. */
static const struct chat_call *find_drawing_call(const struct chat *chat,
                                                 const struct remark *remark) {
    agui_finding finding = remark->finding;
    if (!(catalog_inputs[finding.rule->index].needs & NEED_SURFACES) ||
        !slice_starts_with(slice_of(finding.pointer), SLICE("/components"))) {
        return NULL;
    }
    finding.event_index -= !remark->had_event_type;
    const struct chat_id *id = remarks_find_subject(chat, &chat->kept->remarks, &finding);
    return id ? id->call : NULL;
}

static const void *find_place(const struct chat *chat, const struct remark *remark) {
    const agui_finding *finding = &remark->finding;
    const struct chat_call *call = find_drawing_call(chat, remark);
    if (call) {
        return call;
    }
    const struct chat_id *id = remarks_find_subject(chat, &chat->kept->remarks, finding);
    const struct findings *findings = &chat->ctx->findings;
    if (id) {
        return id->message ? (const void *)id->message : id->call;
    }
    bool is_cause = findings->client_stopped && finding->breaks_client &&
                    finding->event_index == findings->stopped_at;
    return is_cause ? chat : NULL;
}

struct placed_list place_findings(const struct chat *chat) {
    const struct remarks *remarks = &chat->kept->remarks;
    struct placed_list all = {calloc(remarks->count + 1, sizeof *all.items), 0};
    for (const struct remark *remark = STAILQ_FIRST(&remarks->list); all.items && remark;
         remark = STAILQ_NEXT(remark, link)) {
        const void *under = find_place(chat, remark);
        all.items[all.count] =
            (struct placed){(uintptr_t)under, all.count, &remark->finding, false};
        all.count++;
    }
    if (all.items) {
        qsort(all.items, all.count, sizeof *all.items, compare_placed);
    }
    return all;
}

struct placed_list placed_under(struct placed_list all, const void *under) {
    size_t first = 0;
    for (size_t end = all.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (all.items[middle].under < (uintptr_t)under) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    struct placed_list found = {all.items + first, 0};
    while (first + found.count < all.count && found.items[found.count].under == (uintptr_t)under) {
        found.count++;
    }
    return found;
}
