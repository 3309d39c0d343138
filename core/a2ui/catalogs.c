#include "core/a2ui/catalogs.h"

#include <stdlib.h>

static struct client_catalog *client_add(struct a2ui *a2ui, struct entry id, struct jvalue json) {
    struct client_catalog *client =
        a2ui_record(a2ui, &a2ui->bytes, &a2ui->catalogs, id, sizeof *client);
    for (enum dialect dialect = 0; client && dialect < DIALECT_COUNT; dialect++) {
        schema_document_init(&client->documents[dialect], json, dialect);
    }
    return client;
}

static struct client_catalog *client_named(struct a2ui *a2ui, struct slice id) {
    const struct supplied_catalog *supplied = a2ui->ctx->config->catalogs;
    if (!supplied && !a2ui->declared.client) {
        return NULL;
    }
    struct entry probe = probe_of(a2ui, id);
    struct client_catalog *client = table_find(&a2ui->catalogs, &probe);
    while (!client && supplied && !slice_equal(id, supplied->id)) {
        supplied = supplied->next;
    }
    return client || !supplied ? client : client_add(a2ui, probe, supplied->json);
}

static struct catalog catalog_with_id(struct a2ui *a2ui, struct slice id) {
    struct catalog catalog = {.client = id.data ? client_named(a2ui, id) : NULL};
    for (size_t i = 0; i < OFFICIAL_COUNT; i++) {
        if (slice_is(id, official_catalogs[i].id)) {
            catalog.official = &official_catalogs[i];
        }
    }
    return catalog;
}

struct catalog catalog_named(struct a2ui *a2ui, struct jvalue id) {
    return catalog_with_id(a2ui, text_of(a2ui->ctx, id));
}

struct catalog catalog_of_0_8(struct a2ui *a2ui) {
    return catalog_with_id(a2ui, slice_of(official_catalogs[DIALECT_0_8].id));
}

struct catalog catalog_of_host(struct a2ui *a2ui, struct jvalue arguments) {
    const struct supplied_catalog *supplied = a2ui->ctx->config->catalogs;
    struct jvalue id =
        supplied && !a2ui->declared.client ? jvalue_get(arguments, "catalogId") : NO_JVALUE;
    if (id.kind == J_STRING) {
        struct catalog named = catalog_named(a2ui, id);
        return named.client ? named : (struct catalog){0};
    }
    return a2ui->declared.client || !supplied || supplied->next
               ? a2ui->declared
               : catalog_with_id(a2ui, supplied->id);
}

/* A catalog of another version describes another form of component. */
static struct element *official_root(struct a2ui *a2ui, struct catalog catalog,
                                     enum dialect dialect) {
    if (!catalog.official) {
        return NULL;
    }
    bool fits = catalog.official->dialect == dialect;
    return &a2ui->schemas.catalogs[fits ? catalog.official - official_catalogs : dialect].root;
}

static struct element *member_of(struct a2ui *a2ui, struct element *object, const char *name) {
    return element_member(&a2ui->schemas.checker, object, slice_of(name));
}

static struct element *client_member(struct a2ui *a2ui, struct catalog catalog,
                                     enum dialect dialect, const char *name) {
    return catalog.client ? member_of(a2ui, &catalog.client->documents[dialect].root, name) : NULL;
}

bool catalog_is_for_1_0(struct a2ui *a2ui, struct catalog catalog) {
    const struct element *version = client_member(a2ui, catalog, DIALECT_1_0, "protocolVersion");
    return (catalog.official && catalog.official->dialect == DIALECT_1_0) ||
           (version && slice_starts_with(JVALUE_PREFIX(version->value), SLICE("1.")));
}

/* From v0.9 on a type's schema describes the whole component, and so has `component`. */
static bool describes_flat_components(struct a2ui *a2ui, struct element *types) {
    struct checker *checker = &a2ui->schemas.checker;
    struct element *last =
        element_open(checker, types) && types->count ? &types->children[types->count - 1] : NULL;
    return schema_find(checker, last, K_PROPERTIES, hash_of_name(checker, SLICE("component")));
}

struct element *catalog_types(struct a2ui *a2ui, struct catalog catalog, enum dialect dialect) {
    struct element *types = client_member(a2ui, catalog, dialect, "components");
    return types && !(dialect == DIALECT_0_8 && describes_flat_components(a2ui, types))
               ? types
               : member_of(a2ui, official_root(a2ui, catalog, dialect), "components");
}

struct type_search {
    fingerprint name;
    struct element *found;
};

static bool has_type(struct checker *checker, struct element *part, void *context) {
    struct type_search *search = context;
    (void)checker;
    search->found = element_find(part, search->name);
    return search->found != NULL;
}

static struct element *type_in(struct a2ui *a2ui, struct element *types, struct jvalue name) {
    struct checker *checker = &a2ui->schemas.checker;
    struct element *found = element_member(checker, types, text_of(a2ui->ctx, name));
    if (found || !map_has_imports(checker, types)) {
        return found;
    }
    struct type_search search = {hash_of_name(checker, text_of(a2ui->ctx, name)), NULL};
    schema_any_part(checker, types, has_type, &search);
    return search.found;
}

struct component_type catalog_find_type(struct a2ui *a2ui, struct catalog catalog,
                                        enum dialect dialect, struct jvalue name) {
    struct slice prefix = JVALUE_PREFIX(name);
    const char *const *basic = official_dialects[dialect].basic_types;
    while (*basic && !slice_is(prefix, *basic)) {
        basic++;
    }
    struct element *types = catalog_types(a2ui, catalog, dialect);
    struct element *schema = type_in(a2ui, types, name);
    return (struct component_type){
        .basic = *basic,
        .schema = schema,
        .official = catalog.official != NULL,
        .is_clients =
            types && catalog.client && types->document == &catalog.client->documents[dialect],
        .in_catalog = catalog.official && *basic && schema,
    };
}

struct element *catalog_functions(struct a2ui *a2ui, struct catalog catalog, enum dialect dialect) {
    struct element *functions = client_member(a2ui, catalog, dialect, "functions");
    if (map_has_imports(&a2ui->schemas.checker, functions)) {
        checker_doubt(&a2ui->schemas.checker, DOUBT_UNKNOWN);
        return NULL;
    }
    return functions && functions->value.kind >= J_ARRAY
               ? functions
               : member_of(a2ui, official_root(a2ui, catalog, dialect), "functions");
}

struct element *catalog_theme(struct a2ui *a2ui, struct catalog catalog, enum dialect dialect,
                              struct properties_schema *storage) {
    /* An inline catalog lists the theme's properties, and a catalog file defines its schema. */
    struct element *properties =
        client_member(a2ui, catalog, dialect, dialect == DIALECT_0_8 ? "styles" : "theme");
    if (properties && properties->value.kind == J_OBJECT) {
        return schema_of_properties(storage, properties);
    }
    struct element *theme =
        member_of(a2ui, client_member(a2ui, catalog, dialect, "$defs"), "theme");
    return theme ? theme
                 : member_of(a2ui, member_of(a2ui, official_root(a2ui, catalog, dialect), "$defs"),
                             "theme");
}

bool catalog_adopt(struct a2ui_rules *rules, struct jvalue json) {
    static const char *const names[] = {"catalogId", "components"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(json, COUNT_OF(names), names, found);
    bool fits = jvalue_is_nonempty_string(found[0]) && found[1].kind == J_OBJECT;
    struct a2ui *a2ui = fits ? a2ui_get(rules) : NULL;
    char *text = a2ui ? a2ui_allocate(a2ui, &a2ui->bytes, json.size) : NULL;
    if (text) {
        json.start = a2ui->declared_text = memcpy(text, json.start, json.size);
        a2ui->declared.client =
            client_add(a2ui, probe_of(a2ui, text_of(rules->ctx, found[0])), json);
        a2ui->declared = catalog_named(a2ui, found[0]);
    }
    return fits;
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
                   catalog_adopt(rules, a2ui_parse_string(rules, found[1], &storage));
    }
    buffer_fini(&storage);
}

void catalogs_free(struct a2ui *a2ui) {
    for (size_t i = 0; i < a2ui->catalogs.capacity; i++) {
        struct client_catalog *client = (struct client_catalog *)a2ui->catalogs.slots[i];
        for (enum dialect dialect = 0; client && dialect < DIALECT_COUNT; dialect++) {
            element_close(&a2ui->schemas.checker, &client->documents[dialect].root);
        }
    }
    table_fini(&a2ui->catalogs, NULL);
    schemas_fini(&a2ui->schemas);
    free(a2ui->declared_text);
}
