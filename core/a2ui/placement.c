/* A catalog may say which types a component can stand in, and which it can hold. */
#include "core/a2ui/graph.h"

static struct element *list_of(const struct component *component, const char *keyword) {
    const struct definition *definition = component->definition;
    struct checker *checker = &definition->spot.list->a2ui->schemas.checker;
    struct element *list = definition->type.is_clients
                               ? element_member(checker, definition->type.schema, slice_of(keyword))
                               : NULL;
    return list && jvalue_has_items(list->value) && element_open_as_set(checker, list) ? list
                                                                                       : NULL;
}

static void judge_place(const struct component *component, const struct element *allowed,
                        struct jvalue type, const char *wording) {
    const struct spot *spot = &component->definition->spot;
    struct slice name = JVALUE_PREFIX(type);
    if (!allowed ||
        element_find(allowed, hash_of_value(&spot->list->a2ui->schemas.checker, type))) {
        return;
    }
    struct name_list names = {0};
    size_t i = 0;
    while (i < allowed->count &&
           name_list_add(&names, ", ", JVALUE_PREFIX(allowed->children[i].value))) {
        i++;
    }
    fault(spot, CHECK_COMPONENT_MISPLACED, "", name,
          "the catalog does not let it %s a %s, only %s%s; move one of the two", wording,
          show(name).text, names.text, i < allowed->count ? ", …" : "");
}

void judge_placement(const struct graph *graph) {
    static const struct jvalue surface = {"\"Surface\"", sizeof "\"Surface\"" - 1, J_STRING, true};
    struct a2ui *a2ui = graph->contents->last_batch.list->a2ui;
    if (!a2ui->catalogs.count) {
        return;
    }
    checker_earn(&a2ui->schemas.checker, graph->contents->bytes);
    if (graph->root) {
        judge_place(graph->root, list_of(graph->root, "allowedParents"), surface, "stand in");
    }
    FOR_EACH_COMPONENT(parent, graph->contents) {
        const struct element *own = parent->definition->type.schema;
        const struct element *allowed_children = list_of(parent, "allowedChildren");
        for (size_t i = parent->node.first_edge; own && i < parent->node.end_edge; i++) {
            const struct edge *edge = edge_at(graph, i);
            const struct element *inner = edge->child->definition->type.schema;
            if (edge->link.kind != LINK_SOFT && inner) {
                judge_place(parent, allowed_children, inner->key, "hold");
                judge_place(edge->child, list_of(edge->child, "allowedParents"), own->key,
                            "stand in");
            }
        }
    }
    a2ui_settle_doubts(a2ui);
}
