/* Help for a missing child: the other surface that has it, or else the nearest id. */
#include "core/a2ui/graph.h"
#include "core/base/nearness.h"

#include <stdio.h>

/* Each missing id is compared with every other, so a surface gets a ration that grows with it.
 * Once that is spent, findings go without the nearest id. */
enum { BASE_COMPARISONS = 4096, COMPARISONS_PER_COMPONENT = 4 };

struct home {
    struct entry entry;
    const struct surface *surface;
};

void hints_begin_surface(struct hints *hints, const struct contents *contents) {
    hints->comparisons_left = BASE_COMPARISONS + COMPARISONS_PER_COMPONENT * contents->count;
}

void hints_fini(struct hints *hints) {
    table_fini(&hints->homes, NULL);
    a2ui_refund(hints->lists->a2ui, &hints->bytes, hints->bytes);
}

static void add_homes(struct hints *hints, const struct surface *surface) {
    FOR_EACH_COMPONENT(component, &surface->contents) {
        struct home *home = a2ui_record(hints->lists->a2ui, &hints->bytes, &hints->homes,
                                        component->entry, sizeof *home);
        if (home) {
            home->surface = surface;
        }
    }
}

static const struct surface *find_home(struct hints *hints, const struct spot *spot,
                                       struct slice id) {
    bool has_others = hints->lists->ends_with || hints->lists->surfaces.count > 1;
    if (has_others && hints->homes.count == 0 && a2ui_applies(context_of(spot))) {
        for (const struct message_list *list = hints->lists; list; list = list->ends_with) {
            for (const struct surface *surface = STAILQ_FIRST(&list->in_order); surface;
                 surface = STAILQ_NEXT(surface, link)) {
                add_homes(hints, surface);
            }
        }
    }
    struct entry probe = probe_of(spot->list->a2ui, id);
    const struct home *home = table_find(&hints->homes, &probe);
    return home && home->surface->entry.hash != spot->surface->entry.hash ? home->surface : NULL;
}

static const struct component *find_nearest(struct hints *hints, const struct spot *spot,
                                            struct slice id) {
    const struct contents *contents = &spot->surface->contents;
    if (hints->comparisons_left < contents->count) {
        return NULL;
    }
    hints->comparisons_left -= contents->count;
    const struct component *nearest = NULL;
    size_t limit = near_limit(id);
    FOR_EACH_COMPONENT(component, contents) {
        size_t apart = name_distance(id, component->entry.key, limit);
        if (apart < limit && component != spot->component) {
            nearest = component;
            limit = apart;
        }
    }
    return nearest;
}

struct hint hint_for(struct hints *hints, const struct spot *spot, struct slice missing_id) {
    struct hint hint = {""};
    const struct surface *home = find_home(hints, spot, missing_id);
    const struct component *nearest = home ? NULL : find_nearest(hints, spot, missing_id);
    if (home) {
        snprintf(hint.text, sizeof hint.text, " (surface %s has it, but ids are local to each)",
                 show_name(home->entry.key).text);
    } else if (nearest) {
        snprintf(hint.text, sizeof hint.text, " (the nearest id is %s)",
                 show_name(nearest->entry.key).text);
    }
    return hint;
}
