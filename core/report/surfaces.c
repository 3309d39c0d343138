#include "core/report/surfaces.h"

#include "core/a2ui/list.h"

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
    int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order ? order : (a.size > b.size) - (a.size < b.size);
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

static size_t first_from(struct placed_list all, struct slice ids) {
    size_t first = 0;
    for (size_t end = all.count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (compare_ids(ids_of(all.items[middle].finding), ids) < 0) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    return first;
}

static struct placed_list findings_with(struct placed_list all, struct slice ids) {
    size_t first = first_from(all, ids);
    struct placed_list found = {all.items + first, 0};
    while (first + found.count < all.count && !found.items[found.count].is_shown &&
           compare_ids(ids_of(found.items[found.count].finding), ids) == 0) {
        found.count++;
    }
    return found;
}

/* A component's ids are its surface's, with a comma in place of the colon, and then its own. */
static bool any_is_inside(struct placed_list all, const char *surface_ids) {
    char start[IDS_CAPACITY];
    char *end = stpcpy(start, surface_ids);
    *(end - strlen(": ")) = ',';
    size_t first = first_from(all, slice_between(start, end));
    return first < all.count &&
           slice_starts_with(ids_of(all.items[first].finding), slice_between(start, end));
}

static bool pair_row(void *context, const struct row *row) {
    struct pairing *pairing = context;
    struct placed_list all = pairing->findings;
    struct placed_list own = {all.items, 0};
    struct row shown = *row;
    if (row->ids) {
        own = findings_with(all, slice_of(row->ids));
    }
    shown.is_repeat = row->is_repeat && row->ids && !any_is_inside(all, row->ids);
    pairing->visitor(pairing->context, &shown, own);
    for (size_t i = 0; i < own.count; i++) {
        own.items[i].is_shown = true;
    }
    return !shown.is_repeat;
}

struct drawing surfaces_draw(struct renderer *renderer, struct placed_list findings,
                             placed_row_visitor *visitor, void *context) {
    struct pairing pairing = {findings, visitor, context};
    qsort(findings.items, findings.count, sizeof *findings.items, compare_by_ids);
    struct drawing drawing = renderer_draw(renderer, pair_row, &pairing);
    qsort(findings.items, findings.count, sizeof *findings.items, compare_by_order);
    return drawing;
}

void surfaces_take_message(struct renderer *renderer, enum role role, struct jvalue message) {
    if (role == ROLE_ACTIVITY) {
        renderer_take_activity(renderer, jvalue_get(message, "activityType"),
                               jvalue_get(message, "content"));
    } else if (role == ROLE_TOOL) {
        renderer_take_result(renderer, jvalue_get(message, "content"));
    }
}
