/* A component's type and properties, against an official catalog or the declared one. */
#include "core/a2ui/list.h"
#include "core/a2ui/tokens.h"

/* Keeps the work on one component in step with its size, whatever the declared catalog asks. */
enum { MAX_MISSING_PER_COMPONENT = 16 };

static const char *const common_properties[] = {"id",     "component", "weight",   "accessibility",
                                                "checks", "catalogId", "metadata", NULL};
static const char *const literal_wrappers[] = {"literalString", "literalNumber", "literalBoolean",
                                               "literalArray", NULL};

static bool is_among(struct jvalue string, const char *const *names) {
    struct slice text = JVALUE_PREFIX(string);
    while (*names && !slice_is(text, *names)) {
        names++;
    }
    return *names != NULL;
}

/* The basic type that a name stands for but is not, or NULL. */
static const char *type_meant_by(struct slice name, enum dialect dialect) {
    for (const struct basic_type *const *type = official_catalogs[dialect].types; *type; type++) {
        if (slice_is_nocase(name, (*type)->name) && !slice_is(name, (*type)->name)) {
            return (*type)->name;
        }
    }
    return slice_is(name, "MultipleChoice") ? "ChoicePicker" : NULL;
}

void judge_type(const struct definition *definition, struct catalog catalog, struct jvalue name) {
    const struct spot *spot = &definition->spot;
    if (definition->type.declared || definition->type.in_catalog ||
        !(catalog.declared || catalog.official)) {
        return;
    }
    struct slice text = text_of(context_of(spot), name);
    const char *meant = type_meant_by(text, spot->dialect);
    if (catalog.declared) {
        fault(spot, CHECK_COMPONENT_TYPE_UNKNOWN, "/component", text,
              "the client's catalog has no type %s; use one that it declares", show(text).text);
    } else if (meant) {
        fault(spot, CHECK_COMPONENT_TYPE_UNKNOWN, "/component", text,
              "the catalog has no type %s; write '%s'", show(text).text, meant);
    } else {
        fault(spot, CHECK_COMPONENT_TYPE_ADDED, "/component", text,
              "the official catalog has no type %s, so it is drawn only if the client adds it",
              show(text).text);
    }
}

static void judge_declared_properties(const struct definition *definition) {
    const struct declared_type *type = definition->type.declared;
    struct a2ui *a2ui = definition->spot.list->a2ui;
    uint64_t serial = ++a2ui->serials;
    for (struct jwalk walk = jwalk_members(definition->body); jwalk_next(&walk);) {
        struct declared_property *property = catalog_find_property(a2ui, type, walk.key);
        if (property) {
            property->seen_in = serial;
        }
    }
    size_t missing = 0;
    for (const struct declared_property *property = STAILQ_FIRST(&type->required);
         property && missing < MAX_MISSING_PER_COMPONENT;
         property = STAILQ_NEXT(property, required_link)) {
        if (property->seen_in != serial) {
            missing++;
            fault(&definition->spot, CHECK_DECLARED_PROPERTY_MISSING, "", property->entry.key,
                  "it has no %s, which the client's catalog requires of a %s; add it",
                  show(property->entry.key).text, show(type->entry.key).text);
        }
    }
}

static void judge_tabs(const struct spot *spot, struct jvalue tabs) {
    static const char *const names[] = {"title", "child"};
    for (struct jwalk walk = jwalk_items(tabs); jwalk_next(&walk);) {
        struct jvalue found[COUNT_OF(names)];
        jvalue_pick(walk.value, COUNT_OF(names), names, found);
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            if (!jvalue_exists(found[i])) {
                fault(spot, CHECK_BASIC_PROPERTY_MISSING, "", slice_of(names[i]),
                      "tab %zu has no '%s', which every tab needs; add it", walk.index, names[i]);
            }
        }
    }
}

static bool is_action(struct jvalue action) {
    return jvalue_get(jvalue_get(action, "event"), "name").kind == J_STRING ||
           jvalue_get(action, "functionCall").kind == J_OBJECT;
}

static bool holds_literal_wrapper(struct jvalue value) {
    struct tokens tokens = tokens_of(value);
    for (enum token token; (token = tokens_next(&tokens)) != TOKEN_END;) {
        if (token == TOKEN_KEY && is_among(tokens.string, literal_wrappers)) {
            return true;
        }
    }
    return false;
}

static void report_option(const struct spot *spot, const struct basic_property *property) {
    struct name_list options = {0};
    const char *const *option = property->options;
    while (*option && name_list_add(&options, ", ", slice_of(*option))) {
        option++;
    }
    fault(spot, CHECK_COMPONENT_PROPERTY_INVALID, pointer_format("/%s", property->name).text,
          slice_of(property->name), "'%s' has a value that the catalog does not list; use %s %s",
          property->name, *option ? "one such as" : "one of", options.text);
}

static void judge_value(const struct definition *definition, const struct basic_property *property,
                        struct jvalue value) {
    const struct spot *spot = &definition->spot;
    struct slice name = slice_of(property->name);
    if (slice_is(name, "action") && !is_action(value)) {
        fault(spot, CHECK_COMPONENT_PROPERTY_INVALID, "/action", name,
              "'action' is neither an event nor a function call; send "
              "{\"event\":{\"name\":...}} or {\"functionCall\":{...}}");
    } else if (value.kind == J_STRING) {
        if (property->options && !is_among(value, property->options)) {
            report_option(spot, property);
        }
    } else if (!definition->misshapen && holds_literal_wrapper(value)) {
        /* In a misshapen one, the wrapper may be part of what has been reported. */
        fault(spot, CHECK_COMPONENT_PROPERTY_INVALID, pointer_format("/%s", property->name).text,
              name, "'%s' has a v0.8 wrapper such as literalString; send the value itself",
              property->name);
    }
    if (slice_is(name, "tabs")) {
        judge_tabs(spot, value);
    }
}

/* Returns a bit for each of the type's properties that the component has. */
static uint32_t judge_members(const struct definition *definition) {
    const struct spot *spot = &definition->spot;
    const struct basic_type *type = definition->type.basic;
    uint32_t present = 0;
    for (struct jwalk walk = jwalk_members(definition->body); jwalk_next(&walk);) {
        if (is_among(walk.key, common_properties)) {
            continue;
        }
        const struct basic_property *property = type->properties;
        while (property->name && !jvalue_is(walk.key, property->name)) {
            property++;
        }
        if (property->name) {
            present |= 1U << (property - type->properties);
            judge_value(definition, property, walk.value);
        } else {
            fault(spot, CHECK_COMPONENT_PROPERTY_INVALID, pointer_to_key(walk.key).text,
                  text_of(context_of(spot), walk.key), "%s has no property %s; leave it out",
                  type->name, jvalue_show(walk.key).text);
        }
    }
    return present;
}

static void judge_basic_properties(const struct definition *definition) {
    const struct basic_type *type = definition->type.basic;
    uint32_t present = judge_members(definition);
    for (const struct basic_property *property = type->properties; property->name; property++) {
        if (property->required && !(present & 1U << (property - type->properties))) {
            fault(&definition->spot, CHECK_BASIC_PROPERTY_MISSING, "", slice_of(property->name),
                  "it has no '%s', which every %s needs; add it", property->name, type->name);
        }
    }
}

void judge_properties(const struct definition *definition) {
    if (definition->type.declared) {
        judge_declared_properties(definition);
    } else if (definition->type.in_catalog) {
        judge_basic_properties(definition);
    }
}
