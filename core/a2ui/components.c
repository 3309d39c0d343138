/* A batch of components: each entry is judged, and replaces what the surface had under its id. */
#include "core/a2ui/links.h"

#include <stdlib.h>

enum { ID, TYPE, CATALOG_ID, MEMBERS };
static const char *const member_names[MEMBERS] = {"id", "component", "catalogId"};

struct component *component_get(const struct spot *spot, struct jvalue id) {
    struct a2ui *a2ui = spot->list->a2ui;
    struct contents *contents = &spot->surface->contents;
    return a2ui_record(a2ui, &contents->bytes, &contents->components,
                       probe_of(a2ui, text_of(a2ui->ctx, id)), sizeof(struct component));
}

struct component *component_find(const struct spot *spot, struct jvalue id) {
    struct entry probe = probe_of(spot->list->a2ui, text_of(context_of(spot), id));
    struct component *component = table_find(&spot->surface->contents.components, &probe);
    return component && component->definition ? component : NULL;
}

void components_free(struct contents *contents) {
    for (struct definition *next, *at = SLIST_FIRST(&contents->replaced); at; at = next) {
        next = SLIST_NEXT(at, replaced_link);
        free(at);
    }
    FOR_EACH_COMPONENT(component, contents) {
        free(component->definition);
    }
    table_fini(&contents->components, NULL);
}

static struct definition *definition_new(const struct spot *spot, struct jvalue entry) {
    struct definition *definition = a2ui_allocate(spot->list->a2ui, &spot->surface->contents.bytes,
                                                  sizeof *definition + entry.size);
    if (!definition) {
        return NULL;
    }
    definition->spot = *spot;
    entry.start = memcpy(definition->text, entry.start, entry.size);
    definition->json = definition->body = entry;
    if (spot->dialect == DIALECT_0_8) {
        struct jwalk wrapper = jwalk_members(jvalue_get(entry, member_names[TYPE]));
        if (jwalk_next(&wrapper)) {
            definition->wrapper = wrapper.key;
            definition->body = wrapper.value;
        }
    }
    return definition;
}

/* Inside AG-UI, what is replaced is kept, to tell a swapped-out placeholder from a forgotten link.
 */
static void install(struct definition *definition) {
    const struct spot *spot = &definition->spot;
    struct contents *contents = &spot->surface->contents;
    struct definition *before = spot->component->definition;
    spot->component->definition = definition;
    if (!before) {
        STAILQ_INSERT_TAIL(&contents->in_order, spot->component, link);
        contents->count++;
    } else if (spot->list->carrier != CARRIER_BARE) {
        SLIST_INSERT_HEAD(&contents->replaced, before, replaced_link);
    } else {
        a2ui_refund(spot->list->a2ui, &contents->bytes, sizeof *before + before->json.size);
        free(before);
    }
}

static void judge_id_characters(const struct spot *spot, struct jvalue id) {
    struct slice text = text_of(context_of(spot), id);
    bool fits = true;
    for (size_t i = 0; fits && i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        unsigned char lower = c | 0x20;
        fits = c > 0x7F || c == '_' || (lower >= 'a' && lower <= 'z') ||
               (i > 0 && c >= '0' && c <= '9');
    }
    if (!fits) {
        fault(spot, CHECK_COMPONENT_ID_IRREGULAR, "", SLICE("id"),
              "in 1.0 an id has only letters, digits and '_', and starts with no digit; rename it");
    }
}

static void judge_link_shape(void *context, const struct link *link) {
    enum { EXPLICIT_LIST };
    /* Models also write a component's type under "type". */
    static const char *const names[] = {"explicitList", "component", "id", "type"};
    struct definition *definition = context;
    if (link->id.kind != J_OBJECT) {
        return;
    }
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(link->id, COUNT_OF(names), names, found);
    bool is_telling = false;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        is_telling |= jvalue_exists(found[i]);
    }
    if (is_telling) {
        definition->misshapen = true;
        fault(&definition->spot, CHECK_COMPONENT_MALFORMED, "", link->property, "%s holds %s",
              show(link->property).text,
              jvalue_exists(found[EXPLICIT_LIST])
                  ? "v0.8's explicitList; send the array of ids itself"
                  : "a component where an id belongs; list that one in 'components', and name it");
    }
}

static void take_type(struct definition *definition, const struct jvalue found[MEMBERS]) {
    const struct spot *spot = &definition->spot;
    const struct contents *contents = &spot->surface->contents;
    const struct definition *before = spot->component->definition;
    struct a2ui *a2ui = spot->list->a2ui;
    if (found[TYPE].kind == J_STRING) {
        bool has_own = spot->dialect == DIALECT_1_0 && found[CATALOG_ID].kind == J_STRING;
        struct catalog catalog =
            has_own ? catalog_named(a2ui, found[CATALOG_ID]) : contents->catalog;
        definition->type = catalog_find_type(a2ui, catalog, spot->dialect, found[TYPE]);
        judge_type(definition, catalog, found[TYPE]);
    } else if (before && !jvalue_exists(found[TYPE])) {
        definition->type = before->type;
    } else if (!before && !contents->inherited) {
        fault(spot, CHECK_COMPONENT_MALFORMED, "", SLICE("component"),
              "'component' is %s; send the type's name, such as \"Text\", with the properties "
              "beside it",
              jkind_name(found[TYPE].kind));
    }
}

static void judge_definition(struct definition *definition, const struct jvalue found[MEMBERS]) {
    if (definition->spot.dialect == DIALECT_1_0) {
        judge_id_characters(&definition->spot, found[ID]);
    }
    take_type(definition, found);
    if (definition->type.in_catalog) {
        links_visit_hard(definition, judge_link_shape, definition);
    }
    judge_properties(definition);
    judge_path_escapes(definition);
}

static void skip_entry(const struct spot *spot, struct jvalue entry, struct jvalue id) {
    surface_inherit(spot->surface);
    if (spot->dialect == DIALECT_0_8) {
        return;
    }
    if (entry.kind != J_OBJECT) {
        fault(spot, CHECK_COMPONENT_MALFORMED, "", NO_SLICE,
              "an entry of 'components' is %s; send an object with 'id' and 'component'",
              jkind_name(entry.kind));
    } else {
        fault(spot, CHECK_COMPONENT_MALFORMED, "", SLICE("id"),
              "a component's 'id' is %s; give each a string of its own",
              id.kind == J_STRING ? "empty" : jkind_name(id.kind));
    }
}

static void apply_entry(struct spot spot, uint64_t batch, struct jvalue entry) {
    struct jvalue found[MEMBERS];
    jvalue_pick(entry, MEMBERS, member_names, found);
    if (!jvalue_is_nonempty_string(found[ID])) {
        skip_entry(&spot, entry, found[ID]);
        return;
    }
    spot.component = component_get(&spot, found[ID]);
    struct definition *definition = spot.component ? definition_new(&spot, entry) : NULL;
    if (!definition) {
        return;
    }
    if (spot.component->batch == batch) {
        fault(&spot, CHECK_COMPONENT_LISTED_TWICE, "/id", NO_SLICE,
              "one batch defines it twice; send it once, or give the second its own id");
    }
    spot.component->batch = batch;
    if (spot.dialect != DIALECT_0_8) {
        judge_definition(definition, found);
    }
    install(definition);
}

void components_apply(const struct spot *spot, struct jvalue components) {
    uint64_t batch = ++spot->list->a2ui->serials;
    struct spot entry = spot->surface->contents.last_batch = *spot;
    for (struct jwalk walk = jwalk_items(components);
         a2ui_applies(context_of(spot)) && jwalk_next(&walk);) {
        entry.position = walk.index;
        apply_entry(entry, batch, walk.value);
    }
}
