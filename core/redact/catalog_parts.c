#include "core/redact/catalog_parts.h"

#include "core/json_schema/keywords.h"

/* The checker reads no deeper than this either. */
enum { MOST_LEVELS = ELEMENT_MAX_DEPTH };

static void visit_schema(const struct catalog_visitor *visitor, struct jvalue name,
                         struct jvalue schema, size_t level);

static void visit_words(const struct catalog_visitor *visitor, struct jvalue value) {
    if (visitor->on_words) {
        visitor->on_words(visitor->context, value);
    }
}

/* A scalar stays, and so do those of a list. */
static void visit_listed(const struct catalog_visitor *visitor, struct jvalue value) {
    if (value.kind == J_OBJECT) {
        visit_words(visitor, value);
    }
    for (struct jwalk item = jwalk_items(value); jwalk_next(&item);) {
        if (item.value.kind >= J_ARRAY) {
            visit_words(visitor, item.value);
        }
    }
}

static void visit_map(const struct catalog_visitor *visitor, struct jvalue map, bool has_names,
                      size_t level) {
    if (map.kind != J_OBJECT) {
        visit_words(visitor, map);
    }
    for (struct jwalk member = jwalk_members(map); jwalk_next(&member);) {
        visit_schema(visitor, has_names ? member.key : NO_JVALUE, member.value, level + 1);
    }
}

/* A2UI's own additions to a schema. */
static bool is_read_by_a2ui(struct jvalue key) {
    static const char *const names[] = {"returnType", "allowedCallers", "allowedParents",
                                        "allowedChildren"};
    return slice_find(JVALUE_PREFIX(key), names, COUNT_OF(names)) < COUNT_OF(names);
}

static void visit_keyword(const struct catalog_visitor *visitor, struct jvalue name,
                          enum keyword keyword, struct jvalue value, size_t level) {
    bool is_for_any_name = keyword == K_ADDITIONAL_PROPERTIES ||
                           keyword == K_UNEVALUATED_PROPERTIES || keyword == K_PATTERN_PROPERTIES;
    switch (keyword_table[keyword].form) {
    case FORM_SCHEMA:
        visit_schema(visitor, is_for_any_name ? NO_JVALUE : name, value, level);
        break;
    case FORM_SCHEMAS:
        for (struct jwalk item = jwalk_items(value); jwalk_next(&item);) {
            visit_schema(visitor, name, item.value, level + 1);
        }
        break;
    case FORM_SCHEMAS_BY_NAME:
        visit_map(visitor, value, !is_for_any_name, level);
        break;
    case FORM_ANY:
        if (value.kind >= J_ARRAY) {
            visit_words(visitor, value);
        }
        break;
    case FORM_LIST:
        visit_listed(visitor, value);
        break;
    default:
        break;
    }
}

static void visit_member(const struct catalog_visitor *visitor, struct jvalue name,
                         const struct jwalk *member, size_t level) {
    enum keyword keyword = keyword_of(JVALUE_PREFIX(member->key), member->value);
    if (keyword != KEYWORD_COUNT && keyword_has_form(keyword, member->value)) {
        visit_keyword(visitor, name, keyword, member->value, level);
    } else if (is_read_by_a2ui(member->key)) {
        visit_listed(visitor, member->value);
    } else if (jvalue_is(member->key, "parameters")) {
        visit_schema(visitor, member->key, member->value, level);
    } else {
        visit_words(visitor, member->value);
    }
}

static void visit_schema(const struct catalog_visitor *visitor, struct jvalue name,
                         struct jvalue schema, size_t level) {
    if (schema.kind != J_OBJECT || level > MOST_LEVELS) {
        visit_words(visitor, schema);
        return;
    }
    if (visitor->on_schema) {
        visitor->on_schema(visitor->context, name, schema);
    }
    for (struct jwalk member = jwalk_members(schema); jwalk_next(&member);) {
        visit_member(visitor, name, &member, level + 1);
    }
}

static void visit_function_name(const struct catalog_visitor *visitor, struct jvalue name) {
    if (visitor->on_function) {
        visitor->on_function(visitor->context, name);
    }
}

static void visit_listed_function(const struct catalog_visitor *visitor, struct jvalue function) {
    if (function.kind != J_OBJECT) {
        visit_words(visitor, function);
    }
    for (struct jwalk member = jwalk_members(function); jwalk_next(&member);) {
        if (jvalue_is(member.key, "name") && member.value.kind == J_STRING) {
            visit_function_name(visitor, member.value);
        } else {
            visit_member(visitor, member.key, &member, 1);
        }
    }
}

/* An inline catalog lists them, and a catalog file has their schemas by name. */
static void visit_functions(const struct catalog_visitor *visitor, struct jvalue functions) {
    for (struct jwalk item = jwalk_items(functions); jwalk_next(&item);) {
        visit_listed_function(visitor, item.value);
    }
    for (struct jwalk member = jwalk_members(functions); jwalk_next(&member);) {
        visit_function_name(visitor, member.key);
    }
    if (functions.kind != J_ARRAY) {
        visit_map(visitor, functions, true, 0);
    }
}

void catalog_parts_visit(struct jvalue catalog, const struct catalog_visitor *visitor) {
    static const char *const maps[] = {"components", "$defs", "definitions", "theme", "styles"};
    if (catalog.kind != J_OBJECT) {
        visit_words(visitor, catalog);
    }
    for (struct jwalk member = jwalk_members(catalog); jwalk_next(&member);) {
        struct slice key = JVALUE_PREFIX(member.key);
        bool is_name =
            slice_is(key, "catalogId") || slice_is(key, "protocolVersion") || slice_is(key, "$id");
        if (slice_find(key, maps, COUNT_OF(maps)) < COUNT_OF(maps)) {
            visit_map(visitor, member.value, true, 0);
        } else if (slice_is(key, "functions")) {
            visit_functions(visitor, member.value);
        } else if (slice_is(key, "common_types.json")) {
            visit_schema(visitor, member.key, member.value, 0);
        } else if (!is_name || member.value.kind != J_STRING) {
            visit_words(visitor, member.value);
        }
    }
}

void catalog_parts_visit_schemas(struct jvalue schemas, const struct catalog_visitor *visitor) {
    visit_map(visitor, schemas, true, 0);
}
