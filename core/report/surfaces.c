#include "core/report/surfaces.h"

#include <stdlib.h>

struct pairing {
    struct placed_list findings; /* sorted by their ids */
    placed_row_visitor *visitor;
    void *context;
};

/* An A2UI finding begins with its ids, and these hold no ": ". Empty for any other. */
static struct slice ids_of(const agui_finding *finding) {
    const char *end = strstr(finding->message, ": ");
    bool has_ids = end && slice_starts_with(slice_of(finding->message), SLICE("surface "));
    return slice_between(finding->message, has_ids ? end + strlen(": ") : finding->message);
}

static int compare_ids(struct slice a, struct slice b) {
    return a.size != b.size ? (a.size > b.size) - (a.size < b.size)
                            : memcmp(a.data, b.data, a.size);
}

static int compare_by_order(const void *left, const void *right) {
    const struct placed *a = left;
    const struct placed *b = right;
    return (a->order > b->order) - (a->order < b->order);
}

static int compare_by_ids(const void *left, const void *right) {
    int order = compare_ids(ids_of(((const struct placed *)left)->finding),
                            ids_of(((const struct placed *)right)->finding));
    return order ? order : compare_by_order(left, right);
}

static struct placed_list findings_with(struct placed_list all, struct slice ids) {
    size_t first = 0;
    for (size_t end = all.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (compare_ids(ids_of(all.items[middle].finding), ids) < 0) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    struct placed_list found = {all.items + first, 0};
    while (first + found.count < all.count && !found.items[found.count].is_shown &&
           compare_ids(ids_of(found.items[found.count].finding), ids) == 0) {
        found.count++;
    }
    return found;
}

static bool pair_row(void *context, const struct row *row) {
    struct pairing *pairing = context;
    struct placed_list all = pairing->findings;
    struct placed_list own = {all.items, 0};
    struct row shown = *row;
    if (row->ids) {
        own = findings_with(all, slice_of(row->ids));
    }
    /* Those with ids sort last. */
    shown.is_repeat &= !all.count || !ids_of(all.items[all.count - 1].finding).size;
    pairing->visitor(pairing->context, &shown, own);
    for (size_t i = 0; i < own.count; i++) {
        own.items[i].is_shown = true;
    }
    return !shown.is_repeat;
}

bool surfaces_draw(struct renderer *renderer, struct placed_list findings,
                   placed_row_visitor *visitor, void *context) {
    struct pairing pairing = {findings, visitor, context};
    qsort(findings.items, findings.count, sizeof *findings.items, compare_by_ids);
    bool has_any = renderer_draw(renderer, pair_row, &pairing);
    qsort(findings.items, findings.count, sizeof *findings.items, compare_by_order);
    return has_any;
}

void surfaces_take_message(struct renderer *renderer, enum role role, struct jvalue message) {
    if (role == ROLE_ACTIVITY) {
        renderer_take_activity(renderer, jvalue_get(message, "activityType"),
                               jvalue_get(message, "content"));
    } else if (role == ROLE_TOOL) {
        renderer_take_result(renderer, jvalue_get(message, "content"));
    }
}
