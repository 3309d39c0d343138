#include "core/a2ui/bindings.h"

#include "core/a2ui/tokens.h"

/* `tokens` has just opened something. A binding is an object with one key, and a string there. */
static struct jvalue path_ahead(struct tokens tokens, enum dialect dialect) {
    bool is_binding = tokens_next(&tokens) == TOKEN_KEY &&
                      jvalue_is(tokens.string, dialect == DIALECT_1_0 ? "@path" : "path") &&
                      tokens_next(&tokens) == TOKEN_STRING && tokens_next(&tokens) == TOKEN_CLOSE;
    return is_binding ? tokens.string : NO_JVALUE;
}

struct jvalue binding_path(struct jvalue value, enum dialect dialect) {
    struct tokens tokens = tokens_of(value);
    return value.kind == J_OBJECT && tokens_next(&tokens) ? path_ahead(tokens, dialect) : NO_JVALUE;
}

static bool is_named(struct jvalue key, const char *const *names, size_t count) {
    return key.kind == J_STRING && slice_find(JVALUE_PREFIX(key), names, count) < count;
}

static bool hides_its_values(struct jvalue key) {
    static const char *const names[] = {"action", "event",   "functionCall",  "context",
                                        "checks", "@checks", "accessibility", "@accessibility"};
    return is_named(key, names, COUNT_OF(names));
}

/* Nothing says which of a client's own types are inputs, so these names count in any type. */
static bool takes_input(const struct definition *definition, struct jvalue property) {
    static const char *const names[] = {"value", "values", "selections", "selected", "checked"};
    const char *type = definition->type.basic;
    return is_named(property, names, COUNT_OF(names)) ||
           (type && strcmp(type, "TextField") == 0 && jvalue_is(property, "text"));
}

static void visit_property(const struct definition *definition, const struct jwalk *property,
                           binding_visitor *visitor, void *context) {
    struct tokens tokens = tokens_of(property->value);
    struct jvalue key = property->key; /* of what comes next; absent for an array's item */
    size_t depth = 0;
    size_t hidden_from = SIZE_MAX;
    for (enum token token; (token = tokens_next(&tokens)) != TOKEN_END;) {
        if (token == TOKEN_OPEN) {
            hidden_from = hidden_from == SIZE_MAX && hides_its_values(key) ? depth : hidden_from;
            /* The values in these maps may be bindings, but the maps are none. */
            struct binding binding = {jvalue_is(key, "context") || jvalue_is(key, "args")
                                          ? NO_JVALUE
                                          : path_ahead(tokens, definition->spot.dialect),
                                      property->key, hidden_from == SIZE_MAX, false};
            if (jvalue_exists(binding.path)) {
                binding.is_input = depth == 0 && takes_input(definition, property->key);
                visitor(context, &binding);
            }
            depth++;
        } else if (token == TOKEN_CLOSE && --depth == hidden_from) {
            hidden_from = SIZE_MAX;
        }
        key = token == TOKEN_KEY ? tokens.string : NO_JVALUE;
    }
}

bool is_metadata(struct jvalue name) {
    return jvalue_is(name, "metadata") || jvalue_is(name, "@metadata");
}

void bindings_visit(const struct definition *definition, binding_visitor *visitor, void *context) {
    for (struct jwalk walk = jwalk_members(definition->body); jwalk_next(&walk);) {
        if (walk.value.kind >= J_ARRAY && !is_metadata(walk.key)) {
            visit_property(definition, &walk, visitor, context);
        }
    }
}
