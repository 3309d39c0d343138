/* A batch of components: each entry is judged, and replaces what the surface had under its id. */
#include "core/a2ui/links.h"

#include <stdlib.h>

enum { ID, TYPE, CATALOG_ID, PLAIN_CATALOG_ID, MEMBERS };
static const char *const member_names[MEMBERS] = {"id", "component", "@catalogId", "catalogId"};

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

struct component *contents_root(const struct a2ui *a2ui, const struct contents *contents) {
    struct entry probe = probe_of(a2ui, SLICE("root"));
    struct component *root = contents->named_root || contents->implicit
                                 ? contents->named_root
                                 : table_find(&contents->components, &probe);
    return root && root->definition ? root : NULL;
}

static void definition_free(struct definition *definition) {
    buffer_fini(&definition->marked_links);
    free(definition);
}

void components_free(struct contents *contents) {
    for (struct definition *next, *at = SLIST_FIRST(&contents->replaced); at; at = next) {
        next = SLIST_NEXT(at, replaced_link);
        definition_free(at);
    }
    FOR_EACH_COMPONENT(component, contents) {
        definition_free(component->definition);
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
    definition->marked_links = buffer_with_limit(SIZE_MAX);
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
        a2ui_refund(spot->list->a2ui, &contents->bytes,
                    sizeof *before + before->json.size + 2 * before->marked_links.size);
        definition_free(before);
    }
}

static void judge_id_characters(const struct spot *spot, struct jvalue id) {
    if (!is_identifier(&spot->list->a2ui->schemas.checker, id)) {
        fault(spot, CHECK_COMPONENT_ID_IRREGULAR, "", SLICE("id"),
              "in 1.0 an id has only letters, digits and '_', and starts with no digit; rename it");
    }
}

static void judge_link_shape(void *context, const struct link *link) {
    enum { EXPLICIT_LIST };
    /* Models also write a component's type under "type". */
    static const char *const names[] = {"explicitList", "component", "id", "type"};
    struct definition *definition = context;
    const struct spot *spot = &definition->spot;
    if (!definition->type.schema && link->id.kind != J_STRING) {
        struct pointer tail = link_pointer(definition, link);
        fault(spot, CHECK_COMPONENT_IRREGULAR, tail.text, slice_of(tail.text),
              "it has %s where a child's id belongs; send a string", jkind_name(link->id.kind));
    }
    if (link->id.kind != J_OBJECT || !definition->type.in_catalog || spot->dialect == DIALECT_0_8) {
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
        struct pointer holder = a2ui_locate(spot->list->a2ui, definition->json, link->holder);
        struct slice property = slice_after(slice_of(holder.text), holder.size > 0);
        fault(spot, CHECK_COMPONENT_MALFORMED, "", property, "%s holds %s", show(property).text,
              jvalue_exists(found[EXPLICIT_LIST])
                  ? "v0.8's explicitList; send the array of ids itself"
                  : "a component where an id belongs; list that one in 'components', and name it");
    }
}

/* A plain `catalogId` is the name that 0.15 had, unless the type has a property of that name. */
static struct catalog catalog_of(const struct spot *spot, const struct jvalue found[MEMBERS]) {
    struct a2ui *a2ui = spot->list->a2ui;
    struct checker *checker = &a2ui->schemas.checker;
    const struct contents *contents = &spot->surface->contents;
    struct jvalue id = found[CATALOG_ID];
    if (spot->dialect == DIALECT_1_0 && !jvalue_exists(id) &&
        jvalue_exists(found[PLAIN_CATALOG_ID]) &&
        !schema_find(checker,
                     catalog_find_type(a2ui, contents->catalog, spot->dialect, found[TYPE]).schema,
                     K_PROPERTIES, hash_of_name(checker, SLICE("catalogId")))) {
        id = found[PLAIN_CATALOG_ID];
    }
    if (spot->dialect == DIALECT_1_0 && id.kind == J_STRING) {
        return catalog_named(a2ui, id);
    }
    if (contents->lacks_catalog) {
        struct spot surface = *spot;
        surface.component = NULL;
        fault(&surface, CHECK_CATALOG_UNNAMED, "", NO_SLICE,
              "neither it nor its component %s names a catalog; add 'catalogId' to createSurface",
              show_name(spot->component->entry.key).text);
    }
    return contents->catalog;
}

static void take_type(struct definition *definition, const struct jvalue found[MEMBERS]) {
    const struct spot *spot = &definition->spot;
    const struct contents *contents = &spot->surface->contents;
    const struct definition *before = spot->component->definition;
    if (found[TYPE].kind == J_STRING) {
        judge_type(definition, catalog_of(spot, found), found[TYPE]);
    } else if (before && !jvalue_exists(found[TYPE])) {
        definition->type = before->type;
        if (spot->dialect == DIALECT_1_0) {
            fault(spot, CHECK_COMPONENT_IRREGULAR, "", SLICE("component"),
                  "it is sent again without 'component', which 1.0 needs each time; add it");
        }
    } else if (jvalue_exists(found[TYPE]) || !contents->inherited) {
        bool is_first = !before && !contents->inherited;
        fault(spot, is_first ? CHECK_COMPONENT_MALFORMED : CHECK_COMPONENT_IRREGULAR, "",
              SLICE("component"),
              "'component' is %s; send the type's name, such as \"Text\", with the properties "
              "beside it",
              jkind_name(found[TYPE].kind));
    }
}

static void judge_body(struct definition *definition) {
    definition->is_typed = true;
    if (definition->type.official) {
        links_visit_hard(definition, judge_link_shape, definition);
    }
    judge_properties(definition);
    if (definition->spot.dialect != DIALECT_0_8) {
        judge_calls(definition);
    }
    judge_path_escapes(definition);
}

static void judge_wrapped_body(struct definition *definition) {
    if (jvalue_exists(definition->wrapper)) {
        judge_type(definition, definition->spot.surface->contents.catalog, definition->wrapper);
        judge_body(definition);
    }
}

static void judge_definition(struct definition *definition, const struct jvalue found[MEMBERS]) {
    const struct spot *spot = &definition->spot;
    const struct catalog *catalog = &spot->surface->contents.catalog;
    checker_earn(&spot->list->a2ui->schemas.checker, definition->json.size);
    if (spot->dialect == DIALECT_1_0) {
        judge_id_characters(spot, found[ID]);
    }
    if (spot->dialect != DIALECT_0_8) {
        take_type(definition, found);
        judge_body(definition);
    } else {
        judge_wrapper(definition);
        if (spot->surface->contents.named_root || catalog->official || catalog->client) {
            judge_wrapped_body(definition);
        }
    }
    a2ui_settle_doubts(spot->list->a2ui);
}

void components_take_catalog(struct contents *contents) {
    FOR_EACH_COMPONENT(component, contents) {
        struct definition *definition = component->definition;
        struct a2ui *a2ui = definition->spot.list->a2ui;
        if (!definition->is_typed && a2ui_applies(a2ui->ctx)) {
            checker_earn(&a2ui->schemas.checker, definition->json.size);
            judge_wrapped_body(definition);
            a2ui_settle_doubts(a2ui);
        }
    }
}

static void skip_entry(const struct spot *spot, struct jvalue entry, struct jvalue id) {
    surface_inherit(spot->surface);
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
    judge_definition(definition, found);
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
