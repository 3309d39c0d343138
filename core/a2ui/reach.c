/* What root reaches and how: the groups that it does not, and the paths outside every template. */
#include "core/a2ui/graph.h"

static bool has_mark(const struct component *component, unsigned marks) {
    return component->node.marks & marks;
}

/* Marks `start` and all below it, stopping at the mark and at `barriers`. Returns how many it
 * marked, and leaves them chained from `start` by `next`. */
static size_t flood(const struct graph *graph, struct component *start, enum node_mark mark,
                    unsigned barriers) {
    if (has_mark(start, mark | barriers)) {
        return 0;
    }
    size_t count = 0;
    struct component *last = start;
    start->node.marks |= mark;
    start->node.next = NULL;
    for (const struct component *at = start; at; at = at->node.next) {
        count++;
        for (size_t i = at->node.first_edge; i < at->node.end_edge; i++) {
            struct component *child = edge_at(graph, i)->child;
            if (!has_mark(child, mark | barriers)) {
                child->node.marks |= mark;
                child->node.next = NULL;
                last = last->node.next = child;
            }
        }
    }
    return count;
}

/* A group may begin with a loop, so its top need not lack a parent. Nothing swept earlier leads to
 * the start of a later sweep, so a start is a top unless a later one leads to it. */
static bool mark_tops(const struct graph *graph) {
    struct component *starts = NULL;
    FOR_EACH_COMPONENT(component, graph->contents) {
        if (flood(graph, component, MARK_SWEPT, MARK_REACHED)) {
            component->node.back = starts;
            starts = component;
        }
    }
    for (struct component *start = starts; start; start = start->node.back) {
        if (flood(graph, start, MARK_COVERED, MARK_REACHED)) {
            start->node.marks |= MARK_TOP;
        }
    }
    return starts != NULL;
}

static void mark_once_linked(void *context, const struct link *link) {
    const struct definition *replaced = context;
    struct component *child =
        link->id.kind == J_STRING ? component_find(&replaced->spot, link->id) : NULL;
    if (child && child != replaced->spot.component) {
        child->node.marks |= MARK_ONCE_LINKED;
    }
}

static void report_group(const struct graph *graph, struct component *top) {
    size_t below = flood(graph, top, MARK_LISTED, MARK_REACHED) - 1;
    struct name_list rest = {0};
    const struct component *at = top->node.next;
    while (at && name_list_add(&rest, ", ", at->entry.key)) {
        at = at->node.next;
    }
    bool was_linked = has_mark(top, MARK_ONCE_LINKED);
    fault(
        &top->definition->spot, was_linked ? CHECK_COMPONENT_SWAPPED_OUT : CHECK_COMPONENT_DETACHED,
        "", NO_SLICE, "no link leads to it from the root%s, so it is not drawn%s%s%s; %s",
        was_linked ? " any more" : "", below ? ", and neither is " : "", rest.text, at ? ", …" : "",
        was_linked ? "that is in order if it was a placeholder"
                   : "make it a child of something, or leave it out");
}

static void judge_detached_groups(const struct graph *graph) {
    if (!mark_tops(graph)) {
        return;
    }
    for (struct definition *replaced = SLIST_FIRST(&graph->contents->replaced); replaced;
         replaced = SLIST_NEXT(replaced, replaced_link)) {
        links_visit_all(replaced, mark_once_linked, replaced);
    }
    FOR_EACH_COMPONENT(component, graph->contents) {
        if (has_mark(component, MARK_TOP)) {
            report_group(graph, component);
        }
    }
}

/* A type that we do not know may repeat its children, as a template does. */
static void mark_templates_below(const struct graph *graph, struct component *component) {
    if (!component->definition->type.basic) {
        flood(graph, component, MARK_MAY_BE_IN_TEMPLATE, 0);
    }
    for (size_t i = component->node.first_edge; i < component->node.end_edge; i++) {
        const struct edge *edge = edge_at(graph, i);
        if (edge->link.kind != LINK_PLAIN) {
            flood(graph, edge->child, MARK_MAY_BE_IN_TEMPLATE, 0);
        }
    }
}

static void judge_scopes(const struct graph *graph) {
    FOR_EACH_COMPONENT(component, graph->contents) {
        if (has_mark(component, MARK_REACHED)) {
            mark_templates_below(graph, component);
        }
    }
    FOR_EACH_COMPONENT(component, graph->contents) {
        if (has_mark(component, MARK_REACHED) && !has_mark(component, MARK_MAY_BE_IN_TEMPLATE)) {
            judge_path_scope(component->definition);
        }
    }
}

void judge_reach(const struct graph *graph) {
    flood(graph, graph->root, MARK_REACHED, 0);
    judge_detached_groups(graph);
    judge_scopes(graph);
}
