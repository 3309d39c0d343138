#include "core/a2ui/rows.h"

#include "core/a2ui/bindings.h"
#include "core/a2ui/data.h"
#include "core/a2ui/links.h"
#include "core/json/scan.h"

#include <stdio.h>

enum { MOST_ROWS = 1000, MOST_ITEMS = 20, MOST_DEPTH = 48, ROW_WORK = 256 };

struct drawer {
    struct spot spot; /* of the surface */
    struct tree *tree;
    struct jnode root;
    uint64_t serial;
    int64_t *work_left;
    size_t row_count;
    size_t drawn_count; /* of components, each once */
    bool is_cut;
    bool was_too_deep;
    bool is_partial; /* the surface was made elsewhere, so what it lacks here proves nothing */
    row_visitor *visitor;
    void *context;
    struct row row; /* too large to have one for each level */
    char ids[IDS_CAPACITY];
    char note[64];
};

/* Where a component is drawn. */
struct position {
    struct drawer *drawer;
    const struct position *outer; /* the parent's own; NULL at the top */
    const struct definition *parent;
    size_t depth;
    struct jnode scope; /* absent in a template with no items */
    bool is_in_template;
    bool is_inner_item; /* a relative template has led here, deeper into the data */
    const char *note;
};

static void copy_cut(char *out, size_t capacity, struct slice text) {
    copy_as_utf8(out, capacity - strlen("…"), text);
    if (text.size >= capacity - strlen("…")) {
        stpcpy(out + strlen(out), "…");
    }
}

static struct row *begin_row(struct drawer *drawer, size_t depth, struct slice id,
                             const char *note) {
    struct row *row = &drawer->row;
    memset(row, 0, offsetof(struct row, values));
    row->depth = depth;
    row->note = note;
    copy_cut(row->id, sizeof row->id, id);
    return row;
}

static void end_row(struct drawer *drawer) {
    drawer->row_count++;
    *drawer->work_left -= ROW_WORK * (int64_t)(1 + drawer->row.value_count);
    drawer->visitor(drawer->context, &drawer->row);
}

static bool has_room(struct drawer *drawer) {
    if (!drawer->is_cut && (drawer->row_count >= MOST_ROWS || *drawer->work_left < 0)) {
        drawer->is_cut = true;
        begin_row(drawer, 1, NO_SLICE, "the rest is too much to draw");
        end_row(drawer);
    }
    return !drawer->is_cut;
}

static struct jnode look_up(const struct position *at, struct jvalue path) {
    struct drawer *drawer = at->drawer;
    struct slice text = text_of(context_of(&drawer->spot), path);
    bool is_0_8 = at->parent->spot.dialect == DIALECT_0_8;
    struct jnode in_item =
        is_0_8 && at->is_in_template
            ? data_find(drawer->tree, at->scope, path_in_0_8_item(text), true).node
            : (struct jnode){0};
    return jnode_exists(in_item)
               ? in_item
               : data_find(drawer->tree, path_is_absolute(text) ? drawer->root : at->scope, text,
                           is_0_8)
                     .node;
}

static bool knows_data_at(const struct position *at, struct jvalue path) {
    const struct drawer *drawer = at->drawer;
    return !drawer->is_partial && drawer->spot.surface->contents.data_status == TREE_OK &&
           drawer->tree->status == TREE_OK &&
           (path_is_absolute(JVALUE_PREFIX(path)) || jnode_exists(at->scope) ||
            !at->is_in_template);
}

static void set_literal(struct drawer *drawer, struct row_value *value, struct jvalue literal) {
    value->is_quoted = literal.kind == J_STRING;
    copy_cut(value->text, sizeof value->text,
             value->is_quoted ? text_of(context_of(&drawer->spot), literal)
                              : jvalue_source(literal));
}

static void set_bound(const struct position *at, struct row_value *value, struct jvalue path) {
    struct drawer *drawer = at->drawer;
    struct jnode node = look_up(at, path);
    enum jkind kind = data_kind(drawer->tree, node);
    value->is_bound = true;
    copy_cut(value->path, sizeof value->path, JVALUE_PREFIX(path));
    if (kind >= J_ARRAY) {
        size_t count = data_item_count(drawer->tree, node);
        snprintf(value->text, sizeof value->text, "%s of %zu", jkind_name(kind), count);
    } else if (kind == J_ABSENT) {
        value->is_blank = knows_data_at(at, path);
    } else {
        struct slice text = tree_text(drawer->tree, node);
        *drawer->work_left -= (int64_t)text.size;
        set_literal(drawer, value, scan_json(text, 0).value);
    }
}

/* Of a function call, an action or a v0.8 literal: the part that says most. */
static struct jvalue gist_of(struct jvalue value, const char **prefix) {
    enum { LITERALS = 4, EVENT = LITERALS, NAME, FUNCTION, CALL };
    static const char *const names[] = {"literalString", "literalNumber", "literalBoolean",
                                        "literalArray",  "event",         "name",
                                        "functionCall",  "call",          "@call"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(value, COUNT_OF(names), names, found);
    for (size_t i = 0; i < LITERALS; i++) {
        if (jvalue_exists(found[i])) {
            return found[i];
        }
    }
    if (found[FUNCTION].kind == J_OBJECT) {
        jvalue_pick(found[FUNCTION], COUNT_OF(names), names, found);
    }
    struct jvalue call = jvalue_exists(found[CALL]) ? found[CALL] : found[CALL + 1];
    struct jvalue event = jvalue_get(found[EVENT], "name");
    *prefix = call.kind == J_STRING ? "calls " : event.kind == J_STRING ? "sends " : NULL;
    return call.kind == J_STRING ? call : event.kind == J_STRING ? event : value;
}

static struct row_value *add_value(struct row *row, struct slice name) {
    struct row_value *value = &row->values[row->value_count++];
    memset(value, 0, sizeof *value);
    copy_cut(value->name, sizeof value->name, name);
    return value;
}

/* A call that formats a value is drawn with that value. */
static void set_value(const struct position *at, struct row_value *value, struct jvalue json) {
    enum dialect dialect = at->parent->spot.dialect;
    const char *prefix = NULL;
    struct jvalue gist = gist_of(json, &prefix);
    struct jvalue argument = prefix ? jvalue_get(jvalue_get(json, "args"), "value") : NO_JVALUE;
    if (jvalue_exists(argument)) {
        char name[2 * ROW_NAME_CAPACITY];
        snprintf(name, sizeof name, "%s, by %.*s", value->name,
                 (int)slice_up_to(JVALUE_PREFIX(gist), SHOWN_BYTES).size, JVALUE_PREFIX(gist).data);
        copy_cut(value->name, sizeof value->name, slice_of(name));
        json = gist = argument;
        prefix = NULL;
    }
    if (jvalue_exists(binding_path(json, dialect))) {
        set_bound(at, value, binding_path(json, dialect));
    } else if (prefix) {
        char *end = stpcpy(value->text, prefix);
        copy_cut(end, sizeof value->text - strlen(prefix), JVALUE_PREFIX(gist));
    } else {
        set_literal(at->drawer, value, gist);
    }
}

struct link_search {
    struct jvalue property;
    struct jvalue template_path;
    bool is_link;
    bool has_other; /* something that is no id, where one belongs */
};

static void note_link(void *context, const struct link *link) {
    struct link_search *search = context;
    if (link->holder.start == search->property.start) {
        search->is_link |= link->id.kind == J_STRING;
        search->has_other |= link->id.kind != J_STRING;
        search->template_path = jvalue_if(link->path, J_STRING);
    }
}

/* The tabs of a Tabs are drawn as its children, which lack their titles. */
static void add_titles(const struct position *at, struct row *row, struct jvalue tabs) {
    for (struct jwalk walk = jwalk_items(tabs); jwalk_next(&walk);) {
        struct jvalue title = jvalue_get(walk.value, "title");
        if (jvalue_exists(title) && row->value_count == ROW_MOST_VALUES) {
            row->values_left_out++;
        } else if (jvalue_exists(title)) {
            set_value(at, add_value(row, SLICE("title")), title);
        }
    }
}

static void add_property(const struct position *at, struct row *row, struct slice name,
                         struct jvalue property) {
    struct link_search search = {.property = property};
    *at->drawer->work_left -= at->parent->json.size;
    links_visit_hard(at->parent, note_link, &search);
    if (jvalue_exists(search.template_path)) {
        set_bound(at, add_value(row, name), search.template_path);
    } else if (search.is_link && !search.has_other) {
        add_titles(at, row, property);
    } else {
        set_value(at, add_value(row, name), property);
    }
}

static void add_values(const struct position *at, struct row *row) {
    static const char *const unseen[] = {
        "id",        "component", "weight",     "checks",        "@checks",       "metadata",
        "@metadata", "catalogId", "@catalogId", "accessibility", "@accessibility"};
    size_t looks_left = 2 * ROW_MOST_VALUES;
    for (struct jwalk walk = jwalk_members(at->parent->body); jwalk_next(&walk);) {
        struct slice name = JVALUE_PREFIX(walk.key);
        if (slice_find(name, unseen, COUNT_OF(unseen)) < COUNT_OF(unseen)) {
            continue;
        }
        if (row->value_count < ROW_MOST_VALUES && looks_left) {
            looks_left--;
            add_property(at, row, name, walk.value);
        } else {
            row->values_left_out += !slice_is(name, "child") && !slice_is(name, "children");
        }
    }
}

static void draw_component(struct position at, struct component *component);

static void draw_template(struct position at, struct component *child, struct jvalue path) {
    struct drawer *drawer = at.drawer;
    struct jnode list = look_up(&at, path);
    bool is_list = data_is_list(drawer->tree, list, at.parent->spot.dialect == DIALECT_0_8);
    size_t count = is_list ? data_item_count(drawer->tree, list) : 0;
    struct position item = at;
    item.is_in_template = true;
    if (!count && child->drawn_in != drawer->serial) {
        item.scope = (struct jnode){0};
        item.note = jnode_exists(list) || knows_data_at(&at, path) ? "not drawn, for lack of items"
                                                                   : "for each item";
        draw_component(item, child);
    }
    for (size_t i = 0; i < count && i < MOST_ITEMS && drawer->tree->status == TREE_OK; i++) {
        item.scope = data_item(drawer->tree, list, i);
        item.is_inner_item = !path_is_absolute(JVALUE_PREFIX(path));
        draw_component(item, child);
    }
    if (count > MOST_ITEMS && has_room(drawer)) {
        snprintf(drawer->note, sizeof drawer->note, "and %zu more", count - MOST_ITEMS);
        begin_row(drawer, at.depth, NO_SLICE, drawer->note);
        end_row(drawer);
    }
}

static void draw_link(void *context, const struct link *link) {
    const struct position *at = context;
    struct drawer *drawer = at->drawer;
    if (link->id.kind != J_STRING || drawer->is_cut) {
        return;
    }
    struct component *child = component_find(&drawer->spot, link->id);
    if (link->kind == LINK_SOFT && (!child || child->drawn_in == drawer->serial)) {
        return;
    }
    if (child && link->path.kind == J_STRING) {
        draw_template(*at, child, link->path);
    } else if (child) {
        draw_component(*at, child);
    } else if (has_room(drawer)) {
        begin_row(drawer, at->depth, JVALUE_PREFIX(link->id),
                  drawer->is_partial ? "not known" : "missing");
        end_row(drawer);
    }
}

static struct slice type_name_of(const struct definition *definition, struct jprefix *storage) {
    struct jvalue name = jvalue_exists(definition->wrapper)
                             ? definition->wrapper
                             : jvalue_get(definition->json, "component");
    return name.kind == J_STRING || !definition->type.schema
               ? jvalue_prefix(name, storage)
               : jvalue_prefix(definition->type.schema->key, storage);
}

/* A tree of data repeats a component inside itself, and that is no loop. */
static bool is_inside_itself(const struct position *at, const struct component *component) {
    for (; component->is_being_drawn && at && !at->is_inner_item; at = at->outer) {
        if (at->parent == component->definition) {
            return true;
        }
    }
    return false;
}

static void draw_component(struct position at, struct component *component) {
    struct drawer *drawer = at.drawer;
    if (!has_room(drawer)) {
        return;
    }
    bool is_loop = is_inside_itself(&at, component);
    bool is_too_deep = !is_loop && at.depth > MOST_DEPTH;
    const char *stop = is_loop ? "contains itself" : is_too_deep ? "too deep to draw" : NULL;
    drawer->was_too_deep |= is_too_deep;
    struct row *row = begin_row(drawer, at.depth, component->entry.key, stop ? stop : at.note);
    struct position inside = {.drawer = drawer,
                              .outer = &at,
                              .parent = component->definition,
                              .depth = at.depth + 1,
                              .scope = at.scope,
                              .is_in_template = at.is_in_template};
    struct jprefix storage;
    *drawer->work_left -= component->definition->json.size;
    copy_cut(row->type, sizeof row->type, type_name_of(component->definition, &storage));
    spot_name_ids(&component->definition->spot, drawer->ids);
    row->ids = drawer->ids;
    drawer->drawn_count += component->drawn_in != drawer->serial;
    component->drawn_in = drawer->serial;
    if (!stop) {
        add_values(&inside, row);
    }
    end_row(drawer);
    if (!stop) {
        bool was_being_drawn = component->is_being_drawn;
        component->is_being_drawn = true;
        links_visit_all(component->definition, draw_link, &inside);
        component->is_being_drawn = was_being_drawn;
    }
}

static void note_child(void *context, const struct link *link) {
    const struct position *at = context;
    struct component *child =
        link->id.kind == J_STRING ? component_find(&at->drawer->spot, link->id) : NULL;
    if (child && child->drawn_in != at->drawer->serial) {
        child->drawn_in = at->drawer->serial - 1;
    }
}

/* Tops first, so that a detached group is drawn as a tree. What is left lies in a loop. */
static void draw_detached(struct position at, struct contents *contents) {
    struct drawer *drawer = at.drawer;
    *drawer->work_left -= (int64_t)contents->bytes;
    FOR_EACH_COMPONENT(component, contents) {
        if (component->drawn_in != drawer->serial) {
            links_visit_all(component->definition, note_child, &at);
        }
    }
    for (uint64_t skipped = 2; skipped > 0; skipped--) {
        FOR_EACH_COMPONENT(component, contents) {
            if (drawer->serial - component->drawn_in >= skipped && !drawer->was_too_deep) {
                draw_component(at, component);
            }
        }
    }
}

bool rows_visit(struct message_list *list, struct surface *surface, int64_t *work_left,
                row_visitor *visitor, void *context) {
    struct contents *contents = &surface->contents;
    /* One serial marks what has been drawn, and the one before it what has a parent. */
    list->a2ui->serials += 2;
    struct drawer drawer = {.spot = {.list = list, .surface = surface},
                            .tree = &contents->data.tree,
                            .root = data_root(contents),
                            .serial = list->a2ui->serials,
                            .is_partial = contents->unproven,
                            .visitor = visitor,
                            .context = context};
    drawer.work_left = work_left;
    struct position top = {.drawer = &drawer, .depth = 1, .scope = drawer.root};
    struct component *root = contents_root(list->a2ui, contents);
    if (root) {
        draw_component(top, root);
    }
    top.note = drawer.is_partial ? "its parent is not known"
               : root            ? "not drawn, as no link leads here"
                                 : "not drawn, for lack of a root";
    /* It may have been meant for a template. */
    top.is_in_template = true;
    top.scope = root ? (struct jnode){0} : drawer.root;
    /* What lies too deep would pass for detached. */
    if (drawer.drawn_count < contents->count && !drawer.was_too_deep && has_room(&drawer)) {
        draw_detached(top, contents);
    }
    return !drawer.is_cut && !drawer.was_too_deep;
}
