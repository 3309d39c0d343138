/* A catalog may say which types a component can stand in, and which it can hold. */
#include "core/a2ui/graph.h"

static struct element *list_of(const struct component *component, const char *keyword) {
    const struct definition *definition = component->definition;
    struct checker *checker = &definition->spot.list->a2ui->schemas.checker;
    struct element *list = definition->type.is_clients
                               ? element_member(checker, definition->type.schema, slice_of(keyword))
                               : NULL;
    bool is_list = list && list->value.kind == J_ARRAY && checker->work_left >= 0;
    return is_list && element_open_as_set(checker, list) && list->count ? list : NULL;
}

static void judge_place(const struct component *component, const struct element *allowed,
                        const struct element *type, const char *wording) {
    const struct spot *spot = &component->definition->spot;
    struct slice name = slice_up_to(JVALUE_PREFIX(type->key), SHOWN_BYTES + 1);
    if (!allowed || element_find(allowed, type->hash) ||
        !fault_is_new(spot, CHECK_COMPONENT_MISPLACED, name)) {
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
    static const struct jvalue top = {"\"Surface\"", sizeof "\"Surface\"" - 1, J_STRING, true};
    struct a2ui *a2ui = graph->contents->last_batch.list->a2ui;
    if (!a2ui->catalogs.count) {
        return;
    }
    checker_earn(&a2ui->schemas.checker, graph->contents->bytes);
    struct element surface = {.key = top,
                              .hash = hash_of_name(&a2ui->schemas.checker, jvalue_inside(top))};
    if (graph->root) {
        judge_place(graph->root, list_of(graph->root, "allowedParents"), &surface, "stand in");
    }
    FOR_EACH_COMPONENT(parent, graph->contents) {
        const struct element *own = parent->definition->type.schema;
        const struct element *allowed_children = list_of(parent, "allowedChildren");
        for (size_t i = parent->node.first_edge; own && i < parent->node.end_edge; i++) {
            const struct edge *edge = edge_at(graph, i);
            const struct element *inner = edge->child->definition->type.schema;
            if (edge->link.kind != LINK_SOFT && inner) {
                judge_place(parent, allowed_children, inner, "hold");
                judge_place(edge->child, list_of(edge->child, "allowedParents"), own, "stand in");
            }
        }
    }
    a2ui_settle_doubts(a2ui);
}
