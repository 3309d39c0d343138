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

static struct link link_at(struct slice property) {
    return (struct link){.property = property, .index = NO_INDEX, .tail = ""};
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

static void visit_declared(const struct visit *visit, const struct definition *definition) {
    for (struct jwalk walk = jwalk_members(definition->body); jwalk_next(&walk);) {
        const struct declared_property *property =
            catalog_find_property(definition->spot.list->a2ui, definition->type.declared, walk.key);
        if (property && property->holds_ids && walk.value.kind == J_STRING) {
            visit_one(visit, link_at(property->entry.key), walk.value);
        } else if (property && property->holds_ids) {
            visit_children(visit, link_at(property->entry.key), walk.value);
        }
    }
}

static bool is_official(const struct definition *definition, const char *type) {
    return definition->type.official && definition->type.basic &&
           strcmp(definition->type.basic->name, type) == 0;
}

void links_visit_hard(const struct definition *definition, link_visitor *visitor, void *context) {
    struct visit visit = {visitor, context, definition->spot.dialect == DIALECT_0_8};
    const char *const *names = visit.is_0_8 ? slot_names_0_8 : slot_names;
    struct jvalue found[SLOTS];
    jvalue_pick(definition->body, SLOTS, names, found);
    visit_one(&visit, link_at(slice_of(names[CHILD])), found[CHILD]);
    visit_children(&visit, link_at(slice_of(names[CHILDREN])), found[CHILDREN]);
    if (is_official(definition, "Tabs")) {
        visit_tabs(&visit, link_at(slice_of(names[TABS])), found[TABS]);
    } else if (is_official(definition, "Modal")) {
        visit_one(&visit, link_at(slice_of(names[TRIGGER])), found[TRIGGER]);
        visit_one(&visit, link_at(slice_of(names[CONTENT])), found[CONTENT]);
    }
    if (definition->type.declared && definition->type.declared->has_links) {
        visit_declared(&visit, definition);
    }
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

/* v0.8 names its catalog last, in beginRendering. Until then only a bare stream has a default. */
static void take_late_type(struct definition *definition) {
    const struct spot *spot = &definition->spot;
    struct catalog catalog = spot->surface->contents.catalog;
    if (!spot->surface->contents.named_root && spot->list->carrier == CARRIER_BARE) {
        catalog.official = &official_catalogs[DIALECT_0_8];
    }
    definition->type =
        catalog_find_type(spot->list->a2ui, catalog, DIALECT_0_8, definition->wrapper);
}

void links_visit_all(struct definition *definition, link_visitor *visitor, void *context) {
    if (definition->spot.dialect == DIALECT_0_8) {
        take_late_type(definition);
    }
    links_visit_hard(definition, visitor, context);
    if (is_opaque(definition)) {
        visit_soft(definition, visitor, context);
    }
}

struct pointer link_pointer(const struct definition *definition, const struct link *link) {
    struct pointer pointer = {0};
    if (jvalue_exists(definition->wrapper)) {
        pointer_push_key(&pointer, SLICE("component"));
        pointer_push_key(&pointer, JVALUE_PREFIX(definition->wrapper));
    }
    pointer_push_key(&pointer, link->property);
    if (link->list) {
        pointer_push_key(&pointer, slice_of(link->list));
    }
    if (link->index != NO_INDEX) {
        pointer_push_index(&pointer, link->index);
    }
    return pointer_format("%s%s", pointer.text, link->tail);
}
