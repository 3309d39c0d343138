#include "core/a2ui/links.h"

#include "core/a2ui/tokens.h"

enum { CHILD, CHILDREN, TABS, TRIGGER, CONTENT, SLOTS };
static const char *const slot_names[SLOTS] = {"child", "children", "tabs", "trigger", "content"};
static const char *const slot_names_0_8[SLOTS] = {"child", "children", "tabItems",
                                                  "entryPointChild", "contentChild"};

struct visit {
    link_visitor *visitor;
    void *context;
    bool is_0_8;
};

static struct link link_at(struct jvalue holder) {
    return (struct link){.holder = holder, .index = NO_INDEX, .tail = ""};
}

static void visit_one(const struct visit *visit, struct link link, struct jvalue id) {
    link.id = id;
    if (jvalue_exists(id)) {
        visit->visitor(visit->context, &link);
    }
}

static void visit_list(const struct visit *visit, struct link link, struct jvalue ids) {
    for (struct jwalk walk = jwalk_items(ids); jwalk_next(&walk);) {
        link.index = walk.index;
        visit_one(visit, link, walk.value);
    }
}

/* Returns whether it is one. */
static bool visit_template(const struct visit *visit, struct link link, struct jvalue template) {
    const char *const names[] = {"componentId", visit->is_0_8 ? "dataBinding" : "path"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(template, COUNT_OF(names), names, found);
    bool is_absolute = slice_starts_with(JVALUE_PREFIX(found[1]), SLICE("/"));
    link.kind = is_absolute ? LINK_TEMPLATE : LINK_RELATIVE_TEMPLATE;
    link.path = found[1];
    link.tail = visit->is_0_8 ? "/template/componentId" : "/componentId";
    visit_one(visit, link, found[0]);
    return jvalue_exists(found[0]);
}

static void visit_children(const struct visit *visit, struct link link, struct jvalue children) {
    if (children.kind != J_OBJECT) {
        visit_list(visit, link, children);
    } else if (visit->is_0_8) {
        visit_template(visit, link, jvalue_get(children, "template"));
        link.list = "explicitList";
        visit_list(visit, link, jvalue_get(children, link.list));
    } else if (!visit_template(visit, link, children)) {
        visit_one(visit, link, children);
    }
}

static void visit_tabs(const struct visit *visit, struct link link, struct jvalue tabs) {
    link.tail = "/child";
    for (struct jwalk walk = jwalk_items(tabs); jwalk_next(&walk);) {
        link.index = walk.index;
        visit_one(visit, link, jvalue_get(walk.value, "child"));
    }
}

/* Leaves out what lies in a property that has been visited by its name. */
static void visit_marked(const struct visit *visit, const struct definition *definition,
                         const struct jvalue visited[SLOTS]) {
    const struct jvalue *places =
        (const struct jvalue *)(const void *)definition->marked_links.data;
    for (size_t i = 0; i < definition->marked_links.size / sizeof *places; i++) {
        size_t slot = 0;
        while (slot < SLOTS && !lies_in(places[i], visited[slot])) {
            slot++;
        }
        if (slot == SLOTS) {
            (places[i].kind == J_STRING ? visit_one : visit_children)(visit, link_at(places[i]),
                                                                      places[i]);
        }
    }
}

static bool is_official(const struct definition *definition, const char *type) {
    return definition->type.official && definition->type.basic &&
           strcmp(definition->type.basic, type) == 0;
}

void links_visit_hard(const struct definition *definition, link_visitor *visitor, void *context) {
    struct visit visit = {visitor, context, definition->spot.dialect == DIALECT_0_8};
    const char *const *names = visit.is_0_8 ? slot_names_0_8 : slot_names;
    struct jvalue found[SLOTS];
    jvalue_pick(definition->body, SLOTS, names, found);
    if (!is_official(definition, "Tabs")) {
        found[TABS] = NO_JVALUE;
    }
    if (!is_official(definition, "Modal")) {
        found[TRIGGER] = found[CONTENT] = NO_JVALUE;
    }
    visit_one(&visit, link_at(found[CHILD]), found[CHILD]);
    visit_children(&visit, link_at(found[CHILDREN]), found[CHILDREN]);
    visit_tabs(&visit, link_at(found[TABS]), found[TABS]);
    visit_one(&visit, link_at(found[TRIGGER]), found[TRIGGER]);
    visit_one(&visit, link_at(found[CONTENT]), found[CONTENT]);
    visit_marked(&visit, definition, found);
}

static void visit_soft(const struct definition *definition, link_visitor *visitor, void *context) {
    for (struct jwalk walk = jwalk_members(definition->json); jwalk_next(&walk);) {
        if (walk.value.kind == J_STRING &&
            (jvalue_is(walk.key, "id") || jvalue_is(walk.key, "component"))) {
            continue;
        }
        struct tokens tokens = tokens_of(walk.value);
        for (enum token token; (token = tokens_next(&tokens)) != TOKEN_END;) {
            if (token == TOKEN_STRING) {
                visitor(context, &(struct link){.kind = LINK_SOFT, .id = tokens.string});
            }
        }
    }
}

void links_visit_all(const struct definition *definition, link_visitor *visitor, void *context) {
    links_visit_hard(definition, visitor, context);
    if (is_opaque(definition)) {
        visit_soft(definition, visitor, context);
    }
}

struct pointer link_pointer(const struct definition *definition, const struct link *link) {
    struct pointer pointer =
        a2ui_locate(definition->spot.list->a2ui, definition->json, link->holder);
    if (!pointer.size) {
        return pointer;
    }
    if (link->list) {
        pointer_push_key(&pointer, slice_of(link->list));
    }
    if (link->index != NO_INDEX) {
        pointer_push_index(&pointer, link->index);
    }
    return pointer_format("%s%s", pointer.text, link->tail);
}
