#include "core/a2ui/catalogs.h"

enum { SPACE_CATALOG_ID, SPACE_TYPE_NAME };

static struct entry name_probe(struct a2ui *a2ui, uint64_t space, struct jvalue name) {
    return table_probe(&a2ui->ctx->hash_key, space, text_of(a2ui->ctx, name));
}

static void *name_add(struct a2ui *a2ui, uint64_t space, struct jvalue name, size_t record_size) {
    return a2ui_record(a2ui, &a2ui->bytes, &a2ui->declared.names, name_probe(a2ui, space, name),
                       record_size);
}

static void *name_find(struct a2ui *a2ui, uint64_t space, struct jvalue name) {
    struct entry probe = name_probe(a2ui, space, name);
    return table_find(&a2ui->declared.names, &probe);
}

struct catalog catalog_named(struct a2ui *a2ui, struct jvalue id) {
    if (id.kind != J_STRING) {
        return (struct catalog){0};
    }
    const struct official_catalog *official = official_catalogs;
    struct slice text = text_of(a2ui->ctx, id);
    while (official->id && !slice_is(text, official->id)) {
        official++;
    }
    return (struct catalog){official->id ? official : NULL,
                            a2ui->declared.id && name_find(a2ui, SPACE_CATALOG_ID, id)};
}

static const struct basic_type *find_basic(const struct official_catalog *catalog,
                                           struct slice name) {
    const struct basic_type *const *type = catalog->types;
    while (*type && !slice_is(name, (*type)->name)) {
        type++;
    }
    return *type;
}

struct component_type catalog_find_type(struct a2ui *a2ui, struct catalog catalog,
                                        enum dialect dialect, struct jvalue name) {
    struct slice text = JVALUE_PREFIX(name);
    struct component_type type = {.official = catalog.official != NULL};
    /* A catalog from the other side of v0.9 describes another form of component. */
    bool fits =
        type.official && (catalog.official->dialect == DIALECT_0_8) == (dialect == DIALECT_0_8);
    if (type.official) {
        type.basic = find_basic(fits ? catalog.official : &official_catalogs[dialect], text);
        type.in_catalog = type.basic != NULL;
    }
    if (!type.basic) {
        type.basic = find_basic(&official_catalogs[dialect], text);
    }
    if (catalog.declared && dialect != DIALECT_0_8) {
        type.declared = name_find(a2ui, SPACE_TYPE_NAME, name);
        type.in_catalog &= type.declared != NULL;
    }
    return type;
}

struct declared_property *catalog_find_property(struct a2ui *a2ui, const struct declared_type *type,
                                                struct jvalue name) {
    return name_find(a2ui, type->entry.hash, name);
}

static bool marks_ids(struct context *ctx, struct jvalue schema) {
    static const char *const names[] = {"$ref", "format"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(schema, COUNT_OF(names), names, found);
    struct slice reference = text_of(ctx, found[0]);
    return slice_ends_with(reference, SLICE("/ComponentId")) ||
           slice_ends_with(reference, SLICE("/Child")) ||
           slice_ends_with(reference, SLICE("/ChildList")) || jvalue_is(found[1], "componentRef") ||
           jvalue_is(found[1], "componentRefList");
}

static void read_schema(struct a2ui *a2ui, struct declared_type *type, struct jvalue schema) {
    static const char *const names[] = {"properties", "required"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(schema, COUNT_OF(names), names, found);
    for (struct jwalk walk = jwalk_members(found[0]); jwalk_next(&walk);) {
        /* A component's own id is a ComponentId too. */
        bool is_link = marks_ids(a2ui->ctx, walk.value) && !jvalue_is(walk.key, "id");
        struct declared_property *property =
            is_link ? name_add(a2ui, type->entry.hash, walk.key, sizeof *property) : NULL;
        if (property) {
            property->holds_ids = type->has_links = true;
        }
    }
    for (struct jwalk walk = jwalk_items(found[1]); jwalk_next(&walk);) {
        bool counts = walk.value.kind == J_STRING && !jvalue_is(walk.value, "component");
        struct declared_property *property =
            counts ? name_add(a2ui, type->entry.hash, walk.value, sizeof *property) : NULL;
        if (property && !property->required) {
            property->required = true;
            STAILQ_INSERT_TAIL(&type->required, property, required_link);
        }
    }
}

static void read_type(struct a2ui *a2ui, struct jvalue name, struct jvalue schema) {
    if (name_find(a2ui, SPACE_TYPE_NAME, name)) {
        return;
    }
    struct declared_type *type = name_add(a2ui, SPACE_TYPE_NAME, name, sizeof *type);
    if (!type) {
        return;
    }
    STAILQ_INIT(&type->required);
    read_schema(a2ui, type, schema);
    for (struct jwalk part = jwalk_items(jvalue_get(schema, "allOf")); jwalk_next(&part);) {
        read_schema(a2ui, type, part.value);
    }
}

/* Returns whether `declaration` has the shape of one. */
static bool read_declaration(struct a2ui_rules *rules, struct jvalue declaration) {
    static const char *const names[] = {"catalogId", "components"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(declaration, COUNT_OF(names), names, found);
    bool fits = jvalue_is_nonempty_string(found[0]) && found[1].kind == J_OBJECT;
    struct a2ui *a2ui = fits ? a2ui_get(rules) : NULL;
    if (!a2ui) {
        return false;
    }
    a2ui->declared.id = name_add(a2ui, SPACE_CATALOG_ID, found[0], sizeof(struct entry));
    a2ui->declared.catalog = catalog_named(a2ui, found[0]);
    for (struct jwalk types = jwalk_members(found[1]); jwalk_next(&types);) {
        read_type(a2ui, types.key, types.value);
    }
    return true;
}

void catalog_declare(struct a2ui_rules *rules, struct jvalue context) {
    static const char *const names[] = {"description", "value"};
    if (!mentions(context, SLICE(SCHEMA_DESCRIPTION))) {
        return;
    }
    struct buffer storage = scratch_buffer(rules->ctx);
    bool declared = false;
    for (struct jwalk walk = jwalk_items(context); !declared && jwalk_next(&walk);) {
        struct jvalue found[COUNT_OF(names)];
        jvalue_pick(walk.value, COUNT_OF(names), names, found);
        declared = slice_starts_with(JVALUE_PREFIX(found[0]), SLICE(SCHEMA_DESCRIPTION)) &&
                   read_declaration(rules, a2ui_parse_string(rules, found[1], &storage));
    }
    buffer_fini(&storage);
}
