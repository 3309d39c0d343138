/* The end of a list: builds each surface's graph, and finds what is missing from it. */
#include "core/a2ui/graph.h"

struct builder {
    struct graph *graph;
    struct hints *hints;
    bool is_whole; /* what the surface lacks here, the client lacks too */
    struct component *parent;
    size_t bytes;
};

static void report_missing_child(const struct builder *builder, const struct link *link) {
    const struct definition *definition = builder->parent->definition;
    const struct spot *spot = &definition->spot;
    struct slice id = text_of(context_of(spot), link->id);
    if (fault_is_new(spot, CHECK_CHILD_MISSING, id)) {
        struct shown name = show_name(id);
        fault(spot, CHECK_CHILD_MISSING, link_pointer(definition, link).text, id,
              "its child %s is not on the surface%s; %s", name.text,
              hint_for(builder->hints, spot, id).text,
              name.text[0] == '\'' ? "define it, or correct the link"
                                   : "put the words in a Text, and link to that by its id");
    }
}

static void add_edge(void *context, const struct link *link) {
    struct builder *builder = context;
    const struct spot *spot = &builder->parent->definition->spot;
    if (link->id.kind != J_STRING) {
        return;
    }
    struct component *child = component_find(spot, link->id);
    if (!child) {
        if (link->kind != LINK_SOFT && builder->is_whole) {
            report_missing_child(builder, link);
        }
        return;
    }
    if (link->kind == LINK_SOFT &&
        (child == builder->parent || child->node.last_parent == builder->parent)) {
        return;
    }
    child->node.last_parent = builder->parent;
    child->node.marks |= MARK_HAS_PARENT;
    struct edge edge = {child, *link};
    a2ui_append(spot->list->a2ui, &builder->bytes, &builder->graph->edges, BYTES_OF(edge));
}

static void build(struct builder *builder) {
    const struct buffer *edges = &builder->graph->edges;
    FOR_EACH_COMPONENT(component, builder->graph->contents) {
        builder->parent = component;
        component->node.first_edge = edges->size / sizeof(struct edge);
        links_visit_all(component->definition, add_edge, builder);
        component->node.end_edge = edges->size / sizeof(struct edge);
    }
}

static void report_missing_root(const struct contents *contents) {
    const struct spot *spot = &contents->last_batch;
    if (contents->implicit && !contents->named_root) {
        fault(spot, CHECK_ROOT_MISSING, "/components", NO_SLICE,
              "no beginRendering names its root, so nothing is drawn; send one");
        return;
    }
    struct name_list tops = {0};
    FOR_EACH_COMPONENT(component, contents) {
        if (!(component->node.marks & MARK_HAS_PARENT) &&
            !name_list_add(&tops, ", ", component->entry.key)) {
            break;
        }
    }
    fault(spot, CHECK_ROOT_MISSING, "/components", NO_SLICE,
          "no component has the id %s, so nothing is drawn; give it to the top one%s%s%s",
          show_name(contents->named_root ? contents->named_root->entry.key : SLICE("root")).text,
          tops.count ? " (nothing links to " : "", tops.text, tops.count ? ")" : "");
}

static bool is_whole(const struct message_list *list, const struct surface *surface) {
    const struct contents *contents = &surface->contents;
    if (list->carrier == CARRIER_BARE) {
        return !contents->inherited;
    }
    /* When the middleware repeats a result as activities, a broken message goes to another one. */
    const struct surface_memory *memory = table_find(&list->a2ui->surfaces, &surface->entry);
    bool mirrors_partial =
        list->carrier == CARRIER_ACTIVITY && memory && memory->partial_at > list->a2ui->judged_from;
    return !contents->inherited && !mirrors_partial &&
           (!contents->implicit || contents->named_root);
}

static void judge_surface(struct message_list *list, struct surface *surface, struct hints *hints) {
    struct a2ui *a2ui = list->a2ui;
    struct contents *contents = &surface->contents;
    struct graph graph = {contents, contents_root(a2ui, contents), buffer_with_limit(SIZE_MAX)};
    struct builder builder = {&graph, hints, is_whole(list, surface), NULL, 0};
    /* Until beginRendering, only a bare stream has a default catalog. */
    if (contents->implicit && !contents->named_root && list->carrier == CARRIER_BARE) {
        contents->catalog = catalog_of_0_8(a2ui);
        components_take_catalog(contents);
    }
    hints_begin_surface(hints, contents);
    build(&builder);
    if (builder.is_whole && !graph.root) {
        report_missing_root(contents);
    }
    judge_cycles(&graph);
    if (builder.is_whole && graph.root) {
        judge_reach(&graph);
        judge_blanks(&graph);
    }
    judge_placement(&graph);
    buffer_fini(&graph.edges);
    a2ui_refund(a2ui, &builder.bytes, builder.bytes);
}

void judge_end_of_lists(struct message_list *first) {
    struct hints hints = {.lists = first};
    for (struct message_list *list = first; list; list = list->ends_with) {
        for (struct surface *surface = STAILQ_FIRST(&list->in_order);
             surface && a2ui_applies(list->a2ui->ctx); surface = STAILQ_NEXT(surface, link)) {
            if (surface->contents.count) {
                judge_surface(list, surface, &hints);
            }
        }
    }
    hints_fini(&hints);
}
