/* The members of a message's payload, against the protocol's schemas and the catalog's theme. */
#include "core/a2ui/shapes.h"

/* These decide whether the message can be applied at all, so messages.c judges them. */
static const char *const decisive[] = {"surfaceId", "components", "path", "root"};

static bool is_decisive(const struct spot *spot, struct slice name) {
    return slice_find(name, decisive, COUNT_OF(decisive)) < COUNT_OF(decisive) ||
           (spot->dialect == DIALECT_0_9 && slice_is(name, "catalogId"));
}

static enum check classify(const struct shape *shape, const struct schema_misfit *misfit) {
    bool is_missing = misfit->keyword == K_REQUIRED && misfit->value->depth == 0;
    return is_missing && is_decisive(shape->spot, JVALUE_PREFIX(misfit->name)) ? CHECK_COUNT
                                                                               : shape->check;
}

bool judge_payload_members(const struct spot *spot, struct jvalue payload) {
    struct a2ui *a2ui = spot->list->a2ui;
    struct checker *checker = &a2ui->schemas.checker;
    const char *key = operation_keys[spot->operation];
    bool fits = true;
    if (spot_is_history(spot)) {
        return fits;
    }
    checker_earn(checker, payload.size);
    struct element *schema = schemas_payload(&a2ui->schemas, spot->dialect, key);
    struct element members = element_of(payload);
    if (schema && element_open(checker, &members)) {
        FOR_EACH_CHILD(member, &members) {
            member->is_exempt = is_decisive(spot, JVALUE_PREFIX(member->key)) &&
                                schema_find(checker, schema, K_PROPERTIES, member->hash);
        }
        struct shape shape = {.spot = spot,
                              .whole = payload,
                              .owner = key,
                              .check = CHECK_OPERATION_IRREGULAR,
                              .classify = classify};
        fits = shape_check_element(&shape, schema, &members);
    }
    element_close(checker, &members);
    a2ui_settle_doubts(a2ui);
    return fits;
}

void judge_theme(const struct spot *spot, struct jvalue theme) {
    struct a2ui *a2ui = spot->list->a2ui;
    bool is_0_8 = spot->dialect == DIALECT_0_8;
    if (theme.kind != J_OBJECT || spot->dialect == DIALECT_1_0) {
        return;
    }
    checker_earn(&a2ui->schemas.checker, theme.size);
    struct properties_schema storage;
    struct shape shape = {.spot = spot,
                          .whole = theme,
                          .prefix = is_0_8 ? "/styles" : "/theme",
                          .owner = is_0_8 ? "'styles'" : "the theme",
                          .check = CHECK_THEME_INVALID};
    shape_check(&shape,
                catalog_theme(a2ui, spot->surface->contents.catalog, spot->dialect, &storage),
                theme);
    a2ui_settle_doubts(a2ui);
}

void judge_wrapper(const struct definition *definition) {
    struct a2ui *a2ui = definition->spot.list->a2ui;
    struct shape shape = {.spot = &definition->spot,
                          .whole = definition->json,
                          .owner = "this v0.8 component",
                          .check = CHECK_COMPONENT_IRREGULAR,
                          .first_only = true};
    shape_check(&shape, schemas_payload(&a2ui->schemas, DIALECT_0_8, "component"),
                definition->json);
}
