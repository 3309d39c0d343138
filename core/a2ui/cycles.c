/* Loops of hard links. The search keeps its path in the nodes: `back` leads up, `next` down. */
#include "core/a2ui/graph.h"

static void report_loop(const struct component *last, const struct edge *closing) {
    const struct component *first = closing->child;
    const struct spot *spot = &last->definition->spot;
    /* The sum of its ids' hashes names a loop, wherever a search happens to enter it. */
    uint64_t sum = last->node.path_sum - first->node.path_sum + first->entry.hash;
    struct slice subject = BYTES_OF(sum);
    if (!fault_is_new(spot, CHECK_COMPONENTS_LOOP, subject)) {
        return;
    }
    size_t length = last->node.depth - first->node.depth + 1;
    struct name_list ids = {0};
    const struct component *at = first;
    while (ids.count < length && name_list_add(&ids, " > ", at->entry.key)) {
        at = at->node.next;
    }
    fault(
        spot, CHECK_COMPONENTS_LOOP, link_pointer(last->definition, &closing->link).text, subject,
        "its link closes a loop of %zu: %s%s > %s; remove a link, so that nothing contains itself",
        length, ids.text, ids.count < length ? " > …" : "", show_name(first->entry.key).text);
}

static struct component *enter(struct component *component, struct component *parent) {
    struct node *node = &component->node;
    node->marks |= MARK_ON_PATH | MARK_SEARCHED;
    node->back = parent;
    node->next_edge = node->first_edge;
    node->path_sum = component->entry.hash;
    if (parent) {
        parent->node.next = component;
        node->depth = parent->node.depth + 1;
        node->path_sum += parent->node.path_sum;
    }
    return component;
}

static void search_from(const struct graph *graph, struct component *start) {
    struct component *at = start->node.marks & MARK_SEARCHED ? NULL : enter(start, NULL);
    while (at) {
        if (at->node.next_edge == at->node.end_edge) {
            at->node.marks &= ~(unsigned)MARK_ON_PATH;
            at = at->node.back;
            continue;
        }
        const struct edge *edge = edge_at(graph, at->node.next_edge++);
        if (edge->link.kind == LINK_SOFT || edge->link.kind == LINK_RELATIVE_TEMPLATE) {
            continue;
        }
        if (edge->child->node.marks & MARK_ON_PATH) {
            report_loop(at, edge);
        } else if (!(edge->child->node.marks & MARK_SEARCHED)) {
            at = enter(edge->child, at);
        }
    }
}

void judge_cycles(const struct graph *graph) {
    if (graph->root) {
        search_from(graph, graph->root);
    }
    FOR_EACH_COMPONENT(component, graph->contents) {
        search_from(graph, component);
    }
}
