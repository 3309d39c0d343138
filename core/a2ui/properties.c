/* A component's type and properties, against its catalog. */
#include "core/a2ui/shapes.h"
#include "core/base/nearness.h"
#include "core/json_schema/branches.h"

#include <stdio.h>
#include <stdlib.h>

static struct checker *checker_of(const struct definition *definition) {
    return &definition->spot.list->a2ui->schemas.checker;
}

static bool open_body(const struct definition *definition, struct element *body) {
    *body = element_of(definition->body);
    if (definition->spot.dialect != DIALECT_0_8) {
        shape_exempt(checker_of(definition), body, "id");
        shape_exempt(checker_of(definition), body, "component");
    }
    return element_open(checker_of(definition), body);
}

/* A host may add types, so a near name is taken for a slip only if the properties fit it too. */
static bool is_slip_for(const struct definition *definition, struct slice name,
                        const struct element *type) {
    enum { ID_AND_TYPE = 2 };
    if (name_distance(name, JVALUE_PREFIX(type->key), 1) == 0) {
        return true;
    }
    struct checker *checker = checker_of(definition);
    struct element body;
    bool fits = open_body(definition, &body) && body.distinct > ID_AND_TYPE &&
                schema_apply(checker, (struct element *)type, &body,
                             (struct check_options){.is_closed = true}) == FITS;
    element_close(checker, &body);
    return fits;
}

/* One of v0.9's official examples adds types to the basic catalog. In 1.0, a component from another
 * catalog names that. */
static bool may_be_added(struct slice name, enum dialect dialect) {
    return dialect != DIALECT_1_0 && name.size && !memchr(name.data, ' ', name.size);
}

static void report_unknown_type(const struct definition *definition, struct element *types,
                                struct jvalue name) {
    const char *tail = "/component";
    const struct spot *spot = &definition->spot;
    struct slice text = JVALUE_PREFIX(name);
    struct nearest nearest = {NULL, near_limit(text)};
    if (!fault_is_new(spot, CHECK_COMPONENT_TYPE_UNKNOWN, text)) {
        return;
    }
    nearest_among(checker_of(definition), &nearest, types, text);
    bool was_renamed = spot->dialect != DIALECT_0_8 && slice_is(text, "MultipleChoice");
    char hint[sizeof(struct shown) + 32] = "";
    if (nearest.found || (was_renamed && !definition->type.is_clients)) {
        snprintf(hint, sizeof hint, " (the nearest is %s)",
                 nearest.found ? jvalue_show(nearest.found->key).text : "'ChoicePicker'");
    }
    if (definition->type.is_clients) {
        fault(spot, CHECK_COMPONENT_TYPE_UNKNOWN, tail, text,
              "the client's catalog has no type %s%s; use one that it declares",
              show_name(text).text, hint);
    } else if (was_renamed || !may_be_added(text, spot->dialect) ||
               (nearest.found && is_slip_for(definition, text, nearest.found))) {
        fault(spot, CHECK_COMPONENT_TYPE_UNKNOWN, tail, text,
              "the catalog has no type %s%s; use one that it has", show_name(text).text, hint);
    } else {
        fault(spot, CHECK_COMPONENT_TYPE_ADDED, tail, text,
              "the official catalog has no type %s%s, so it is drawn only if the client adds it",
              show_name(text).text, hint);
    }
}

void judge_type(struct definition *definition, struct catalog catalog, struct jvalue name) {
    const struct spot *spot = &definition->spot;
    struct a2ui *a2ui = spot->list->a2ui;
    definition->type = catalog_find_type(a2ui, catalog, spot->dialect, name);
    struct element *types =
        definition->type.schema ? NULL : catalog_types(a2ui, catalog, spot->dialect);
    if (map_has_imports(checker_of(definition), types)) {
        checker_doubt(checker_of(definition), DOUBT_UNKNOWN);
    } else if (types && element_open(checker_of(definition), types)) {
        report_unknown_type(definition, types, name);
    }
}

/* A v0.9 catalog need not say that its types are closed, and CopilotKit's do not, though the
 * renderer's are. So there only a slip counts, or what the official type lacks too. */
static bool is_surely_foreign(const struct definition *definition,
                              const struct schema_misfit *misfit) {
    const struct element *member = misfit->member;
    struct a2ui *a2ui = definition->spot.list->a2ui;
    struct checker *checker = checker_of(definition);
    const struct component_type *type = &definition->type;
    if (schema_find(checker, type->schema, K_REQUIRED, member->hash)) {
        return false;
    }
    const struct element *nearest = schema_nearest_property(checker, type->schema, member->key);
    if (nearest && !element_find(misfit->value, nearest->hash) &&
        name_is_slip(JVALUE_PREFIX(member->key), JVALUE_PREFIX(nearest->key))) {
        return true;
    }
    struct catalog official = {.official = &official_catalogs[DIALECT_0_9]};
    return type->in_catalog &&
           !schema_find(checker,
                        catalog_find_type(a2ui, official, DIALECT_0_9, type->schema->key).schema,
                        K_PROPERTIES, member->hash);
}

static enum check classify(const struct shape *shape, const struct schema_misfit *misfit) {
    const struct definition *definition = shape->context;
    bool is_at_top = misfit->value->depth == 0;
    bool is_by_closing = is_at_top && misfit->keyword == K_UNEVALUATED_PROPERTIES &&
                         !schema_get(misfit->schema, K_UNEVALUATED_PROPERTIES);
    if (is_by_closing && definition->spot.dialect == DIALECT_0_9 &&
        !is_surely_foreign(definition, misfit)) {
        return CHECK_COUNT;
    }
    if (definition->misshapen && !is_at_top && misfit->value->value.kind >= J_ARRAY) {
        return CHECK_COUNT;
    }
    /* A2UI's own conformance suite writes v0.8's texts and lists of children so. */
    enum jkind kind = misfit->value->value.kind;
    if (definition->spot.dialect == DIALECT_0_8 && misfit->keyword == K_TYPE &&
        (kind == J_STRING || kind == J_ARRAY) &&
        schema_find(checker_of(definition), misfit->schema, K_PROPERTIES,
                    hash_of_name(checker_of(definition), kind == J_STRING
                                                             ? SLICE("literalString")
                                                             : SLICE("explicitList")))) {
        return CHECK_VALUE_UNWRAPPED;
    }
    bool is_in_tab = definition->type.in_catalog && misfit->value->depth == 2 &&
                     strcmp(definition->type.basic, "Tabs") == 0;
    if (misfit->keyword != K_REQUIRED || !(is_at_top || is_in_tab)) {
        return CHECK_COMPONENT_PROPERTY_INVALID;
    }
    /* One that is sent again keeps its type. */
    if (is_at_top && definition->spot.dialect != DIALECT_0_8 &&
        jvalue_is(misfit->name, "component")) {
        return CHECK_COUNT;
    }
    bool is_certain = !definition->type.is_clients && !misfit->is_in_choice &&
                      definition->spot.dialect != DIALECT_0_8;
    return is_certain ? CHECK_BASIC_PROPERTY_MISSING : CHECK_DECLARED_PROPERTY_MISSING;
}

static struct element *property_of_type(const struct definition *definition, const char *name) {
    struct checker *checker = checker_of(definition);
    return schema_find(checker, definition->type.schema, K_PROPERTIES,
                       hash_of_name(checker, slice_of(name)));
}

static bool judge_member(struct shape shape, struct element *schema, struct element *member) {
    char owner[2 * sizeof(struct shown)];
    snprintf(owner, sizeof owner, "%s of %s", jvalue_show(member->key).text, shape.owner);
    member->is_exempt = true;
    shape.owner = owner;
    shape.classify = NULL;
    shape.is_closed = false;
    return shape_check(&shape, schema, member->value);
}

/* 1.0 spells these with an '@'. The renderer also takes the name without it, as 0.15 did, unless
 * the type has a property of its own by that name. `name` has the '@'. */
static void judge_common_property(struct definition *definition, const struct shape *shape,
                                  struct element *body, const char *name) {
    struct checker *checker = checker_of(definition);
    enum dialect dialect = definition->spot.dialect;
    struct element *marked =
        dialect == DIALECT_1_0 ? element_member(checker, body, slice_of(name)) : NULL;
    struct element *plain = element_member(checker, body, slice_of(name + 1));
    struct element *own = marked || plain ? property_of_type(definition, name + 1) : NULL;
    if (!marked && (!plain || own)) {
        return;
    }
    struct element *schema = property_of_type(definition, name);
    if (strcmp(name, "@checks") == 0) {
        schema = schema ? schema : own;
    } else if (!schema) {
        struct pointer place =
            pointer_format("/ComponentCommon/properties/%s", name + (dialect != DIALECT_1_0));
        schema = schemas_common(&definition->spot.list->a2ui->schemas, dialect, place.text);
    }
    if (schema && marked && plain && !own) {
        plain->is_exempt = true;
        fault(shape->spot, shape->check, pointer_to_key(plain->key).text, slice_of(name),
              "%s has both '%s' and '%s'; send only the first", shape->owner, name, name + 1);
    }
    if (schema) {
        definition->has_misfit |= !judge_member(*shape, schema, marked ? marked : plain);
    }
}

static int compare_marks(const void *left, const void *right) {
    const struct mark *a = left;
    const struct mark *b = right;
    return a->value.start != b->value.start ? (a->value.start > b->value.start ? 1 : -1)
                                            : (int)b->kind - (int)a->kind;
}

void marks_sort(struct checker *checker, size_t first) {
    if (checker_mark_count(checker) > first) {
        qsort(checker_marks(checker) + first, checker_mark_count(checker) - first,
              sizeof(struct mark), compare_marks);
    }
}

/* Keeps the outermost places at which the client's catalog expects ids. */
static void keep_link_marks(struct definition *definition) {
    const struct checker *checker = checker_of(definition);
    const char *covered = definition->json.start;
    for (size_t i = 0; i < checker_mark_count(checker); i++) {
        struct mark mark = checker_marks(checker)[i];
        if (mark.kind <= IS_CHILD_LIST && mark.value.start > covered) {
            covered = mark.value.start + mark.value.size - 1;
            a2ui_append(definition->spot.list->a2ui, &definition->spot.surface->contents.bytes,
                        &definition->marked_links, BYTES_OF(mark.value));
        }
    }
}

static bool speaks_of_other_properties(struct checker *checker, struct element *part,
                                       void *context) {
    (void)checker;
    (void)context;
    return schema_get(part, K_UNEVALUATED_PROPERTIES) || schema_get(part, K_ADDITIONAL_PROPERTIES);
}

/* Whether the properties that the type does not list are to be looked at, whatever it says. */
static bool needs_closing(const struct definition *definition) {
    enum dialect dialect = definition->spot.dialect;
    return dialect == DIALECT_1_0 ||
           (dialect == DIALECT_0_9 && definition->type.is_clients &&
            !schema_any_part(checker_of(definition), definition->type.schema,
                             speaks_of_other_properties, NULL));
}

void judge_properties(struct definition *definition) {
    static const char *const common[] = {"@accessibility", "@checks", "@metadata", "@catalogId"};
    static const size_t common_count[DIALECT_COUNT] = {0, 1, COUNT_OF(common)};
    const struct spot *spot = &definition->spot;
    struct checker *checker = checker_of(definition);
    checker->marks.size = 0;
    if (!definition->type.schema || (spot_is_history(spot) && !definition->type.is_clients)) {
        return;
    }
    struct slice type = JVALUE_PREFIX(definition->type.schema->key);
    char owner[sizeof(struct shown) + 8];
    stpcpy(stpcpy(owner, "this "), show(type).text);
    struct shape shape = {.spot = spot,
                          .whole = definition->json,
                          .owner = owner,
                          .check = CHECK_COMPONENT_PROPERTY_INVALID,
                          .classify = classify,
                          .context = definition,
                          .is_closed = needs_closing(definition)};
    struct element body;
    if (open_body(definition, &body)) {
        for (size_t i = 0; i < common_count[spot->dialect]; i++) {
            judge_common_property(definition, &shape, &body, common[i]);
        }
        definition->has_misfit |= !shape_check_element(&shape, definition->type.schema, &body);
    }
    element_close(checker, &body);
    definition->is_unsure = checker->doubts != 0;
    marks_sort(checker, 0);
    if (definition->type.is_clients) {
        keep_link_marks(definition);
    }
}
