#include "core/json_schema/keywords.h"

#include <math.h>

/* A part costs as much work as scanning this many bytes. */
enum { PART_WORK = 16, MOST_PART_DEPTH = 16, LONGEST_REFERENCE = 512 };

const struct keyword_info keyword_table[KEYWORD_COUNT] = {
    [K_TYPE] = {"type", FORM_TYPES, J_ABSENT},
    [K_CONST] = {"const", FORM_ANY, J_ABSENT},
    [K_ENUM] = {"enum", FORM_LIST, J_ABSENT},
    [K_MINIMUM] = {"minimum", FORM_NUMBER, J_NUMBER},
    [K_MAXIMUM] = {"maximum", FORM_NUMBER, J_NUMBER},
    [K_EXCLUSIVE_MINIMUM] = {"exclusiveMinimum", FORM_NUMBER, J_NUMBER},
    [K_EXCLUSIVE_MAXIMUM] = {"exclusiveMaximum", FORM_NUMBER, J_NUMBER},
    [K_MULTIPLE_OF] = {"multipleOf", FORM_ABOVE_ZERO, J_NUMBER},
    [K_MIN_LENGTH] = {"minLength", FORM_COUNT, J_STRING},
    [K_MAX_LENGTH] = {"maxLength", FORM_COUNT, J_STRING},
    [K_PATTERN] = {"pattern", FORM_STRING, J_STRING},
    [K_FORMAT] = {"format", FORM_STRING, J_STRING},
    [K_MIN_ITEMS] = {"minItems", FORM_COUNT, J_ARRAY},
    [K_MAX_ITEMS] = {"maxItems", FORM_COUNT, J_ARRAY},
    [K_UNIQUE_ITEMS] = {"uniqueItems", FORM_BOOLEAN, J_ARRAY},
    [K_MIN_PROPERTIES] = {"minProperties", FORM_COUNT, J_OBJECT},
    [K_MAX_PROPERTIES] = {"maxProperties", FORM_COUNT, J_OBJECT},
    [K_REQUIRED] = {"required", FORM_NAMES, J_OBJECT},
    [K_DEPENDENT_REQUIRED] = {"dependentRequired", FORM_NAMES_BY_NAME, J_OBJECT},
    [K_PREFIX_ITEMS] = {"prefixItems", FORM_SCHEMAS, J_ARRAY},
    [K_ITEMS] = {"items", FORM_SCHEMA, J_ARRAY},
    [K_CONTAINS] = {"contains", FORM_SCHEMA, J_ARRAY},
    [K_MIN_CONTAINS] = {"minContains", FORM_COUNT, J_ARRAY},
    [K_MAX_CONTAINS] = {"maxContains", FORM_COUNT, J_ARRAY},
    [K_PROPERTIES] = {"properties", FORM_SCHEMAS_BY_NAME, J_OBJECT},
    [K_PATTERN_PROPERTIES] = {"patternProperties", FORM_SCHEMAS_BY_NAME, J_OBJECT},
    [K_ADDITIONAL_PROPERTIES] = {"additionalProperties", FORM_SCHEMA, J_OBJECT},
    [K_PROPERTY_NAMES] = {"propertyNames", FORM_SCHEMA, J_OBJECT},
    [K_DEPENDENT_SCHEMAS] = {"dependentSchemas", FORM_SCHEMAS_BY_NAME, J_OBJECT},
    [K_REF] = {"$ref", FORM_STRING, J_ABSENT},
    [K_ALL_OF] = {"allOf", FORM_SCHEMAS, J_ABSENT},
    [K_ANY_OF] = {"anyOf", FORM_SCHEMAS, J_ABSENT},
    [K_ONE_OF] = {"oneOf", FORM_SCHEMAS, J_ABSENT},
    [K_NOT] = {"not", FORM_SCHEMA, J_ABSENT},
    [K_IF] = {"if", FORM_SCHEMA, J_ABSENT},
    [K_THEN] = {"then", FORM_SCHEMA, J_ABSENT},
    [K_ELSE] = {"else", FORM_SCHEMA, J_ABSENT},
    [K_UNEVALUATED_PROPERTIES] = {"unevaluatedProperties", FORM_SCHEMA, J_OBJECT},
    [K_DEFS] = {"$defs", FORM_SCHEMAS_BY_NAME, J_ABSENT},
    [K_DEFINITIONS] = {"definitions", FORM_SCHEMAS_BY_NAME, J_ABSENT},
};

static const char *const annotations[] = {
    "description",     "title",         "default",  "examples", "deprecated",
    "readOnly",        "writeOnly",     "$comment", "$schema",  "contentMediaType",
    "contentEncoding", "discriminator", NULL};

enum keyword keyword_of(struct slice name, struct jvalue value) {
    enum keyword keyword = 0;
    while (keyword < KEYWORD_COUNT && !slice_is(name, keyword_table[keyword].name)) {
        keyword++;
    }
    /* Before 2020-12, a tuple was a list under `items`. */
    return keyword == K_ITEMS && value.kind == J_ARRAY ? K_PREFIX_ITEMS : keyword;
}

/* 0 for a name that is no type's. */
static unsigned kinds_named(struct jvalue name) {
    static const char *const names[] = {"integer", "null",  "boolean", "number",
                                        "string",  "array", "object"};
    size_t kind = slice_find(JVALUE_PREFIX(name), names, COUNT_OF(names));
    return kind == COUNT_OF(names) ? 0
           : kind == J_ABSENT      ? KIND_INTEGER
           : kind == J_NUMBER      ? KIND_INTEGER | 1U << J_NUMBER
                                   : 1U << kind;
}

static unsigned kinds_of(struct jvalue type) {
    unsigned kinds = kinds_named(type);
    for (struct jwalk walk = jwalk_items(type); jwalk_next(&walk);) {
        unsigned more = kinds_named(walk.value);
        if (!more) {
            return 0;
        }
        kinds |= more;
    }
    return kinds;
}

static bool is_list_of_names(struct jvalue list) {
    bool fits = list.kind == J_ARRAY;
    for (struct jwalk walk = jwalk_items(list); fits && jwalk_next(&walk);) {
        fits = walk.value.kind == J_STRING;
    }
    return fits;
}

static bool is_map_of_lists(struct jvalue map) {
    bool fits = map.kind == J_OBJECT;
    for (struct jwalk walk = jwalk_members(map); fits && jwalk_next(&walk);) {
        fits = is_list_of_names(walk.value);
    }
    return fits;
}

bool keyword_has_form(enum keyword keyword, struct jvalue value) {
    double number = jvalue_number(value);
    switch (keyword_table[keyword].form) {
    case FORM_BOOLEAN:
        return value.kind == J_BOOLEAN;
    case FORM_NUMBER:
        /* Before draft 6, and still from zod, `true` makes the bound beside it exclusive. */
        return value.kind == J_NUMBER ||
               (value.kind == J_BOOLEAN &&
                (keyword == K_EXCLUSIVE_MINIMUM || keyword == K_EXCLUSIVE_MAXIMUM));
    case FORM_ABOVE_ZERO:
        return number > 0 && is_readable(number);
    case FORM_COUNT:
        return number >= 0 && is_readable(number) && floor(number) == number;
    case FORM_STRING:
        return value.kind == J_STRING;
    case FORM_LIST:
    case FORM_SCHEMAS:
        return jvalue_has_items(value);
    case FORM_NAMES:
        return is_list_of_names(value);
    case FORM_NAMES_BY_NAME:
        return is_map_of_lists(value);
    case FORM_TYPES:
        return kinds_of(value) != 0;
    case FORM_SCHEMA:
        return is_schema(value);
    case FORM_SCHEMAS_BY_NAME:
        return value.kind == J_OBJECT;
    default:
        return true;
    }
}

bool member_has_form(struct checker *checker, enum keyword keyword, struct element *member) {
    bool fits = keyword_has_form(keyword, member->value);
    if (fits || keyword_table[keyword].form != FORM_NAMES_BY_NAME ||
        member->value.kind != J_OBJECT || !element_open(checker, member)) {
        return fits;
    }
    FOR_EACH_CHILD(list, member) {
        if (!is_list_of_names(list->value)) {
            return false;
        }
    }
    return true;
}

static bool is_among(struct slice name, const char *const *names) {
    while (names && *names && !slice_is(name, *names)) {
        names++;
    }
    return names && *names;
}

/* The keyword that applies to what this one leaves over, as a bit. */
static uint64_t leftovers_of(enum keyword keyword) {
    bool names_members = keyword == K_PROPERTIES || keyword == K_PATTERN_PROPERTIES;
    return (uint64_t)names_members << K_ADDITIONAL_PROPERTIES |
           (uint64_t)(keyword == K_PREFIX_ITEMS) << K_ITEMS;
}

/* Returns a bit for each other keyword that cannot be applied, because this one cannot. */
static uint64_t read_member(struct checker *checker, struct element *schema,
                            struct element *member) {
    struct keywords *keywords = schema->keywords;
    size_t position = (size_t)(member - schema->children);
    struct slice name = JVALUE_PREFIX(member->key);
    /* Below the root, an $id would change what references mean. */
    if (is_among(name, annotations) || is_among(name, checker->host->annotations) ||
        (slice_is(name, "$id") && schema->depth == 0)) {
        return 0;
    }
    enum keyword keyword = keyword_of(name, member->value);
    if (keyword == KEYWORD_COUNT || position > UINT8_MAX ||
        !member_has_form(checker, keyword, member)) {
        keywords->has_unknown = true;
        return leftovers_of(keyword);
    }
    unsigned mark = (keyword == K_REF || keyword == K_FORMAT) && checker->host->mark_of
                        ? checker->host->mark_of(checker_text(checker, member->value))
                        : 0;
    keywords->mark = mark ? mark : keywords->mark;
    if (!mark || keyword != K_FORMAT) {
        keywords->present |= (uint64_t)1 << keyword;
        keywords->at[keyword] = (uint8_t)position;
    }
    if (keyword == K_TYPE) {
        keywords->kinds = (uint8_t)kinds_of(member->value);
    }
    return 0;
}

bool schema_read(struct checker *checker, struct element *schema) {
    if (schema->keywords) {
        return true;
    }
    if (!is_schema(schema->value)) {
        checker_doubt(checker, DOUBT_UNKNOWN);
        return false;
    }
    schema->keywords =
        element_open(checker, schema) ? checker_allocate(checker, sizeof *schema->keywords) : NULL;
    if (!schema->keywords) {
        return false;
    }
    schema->keywords->kinds = jvalue_is_false(schema->value) ? 0 : ANY_KIND;
    uint64_t unusable = 0;
    FOR_EACH_CHILD(member, schema) {
        unusable |= read_member(checker, schema, member);
    }
    schema->keywords->present &= ~unusable;
    return true;
}

struct element *schema_of_properties(struct properties_schema *storage,
                                     struct element *properties) {
    storage->keywords =
        (struct keywords){.present = (uint64_t)1 << K_PROPERTIES, .kinds = 1U << J_OBJECT};
    storage->schema = (struct element){.value = properties->value,
                                       .children = properties,
                                       .keywords = &storage->keywords,
                                       .document = properties->document};
    return &storage->schema;
}

static bool is_own_uri(struct checker *checker, struct schema_document *document,
                       struct slice uri) {
    const struct element *id = element_member(checker, &document->root, SLICE("$id"));
    return id && id->value.size <= LONG_ESCAPE_BYTES * uri.size + 2 &&
           slice_equal(uri, checker_text(checker, id->value));
}

/* The checker has no doubts when it is called. */
static struct element *resolve(struct checker *checker, const struct element *reference) {
    char copy[LONGEST_REFERENCE];
    struct slice text = checker_spend(checker, PART_WORK + reference->value.size)
                            ? checker_text(checker, reference->value)
                            : NO_SLICE;
    if (!text.data || text.size > sizeof copy) {
        return NULL;
    }
    struct slice pointer = {memcpy(copy, text.data, text.size), text.size};
    struct slice uri = slice_split(&pointer, '#');
    struct schema_document *document = reference->document;
    if (!uri.size && reference->is_rebased) {
        return NULL;
    }
    bool is_local = !uri.size || is_own_uri(checker, document, uri);
    struct element *target = is_local ? element_at(checker, &document->root, pointer) : NULL;
    if (!target && !checker->doubts && checker->host->resolve) {
        target = checker->host->resolve(checker->user, document, uri, pointer);
    }
    /* After a limit, what was found may only stand in for what was meant. */
    return checker->doubts ? NULL : target;
}

struct element *schema_target(struct checker *checker, struct element *schema) {
    const struct element *reference = schema_get(schema, K_REF);
    if (reference && !schema->keywords->is_resolved) {
        unsigned doubts = checker->doubts;
        checker->doubts = 0;
        schema->keywords->is_resolved = true; /* in case the host comes back to it */
        schema->keywords->target = resolve(checker, reference);
        schema->keywords->is_resolved = !(checker->doubts & (DOUBT_LIMIT | DOUBT_NO_MEMORY));
        checker->doubts |= doubts;
    }
    return schema->keywords->target;
}

static bool any_part(struct checker *checker, struct element *schema, part_visitor *visit,
                     void *context, size_t depth) {
    if (!schema || depth == MOST_PART_DEPTH || !checker_spend(checker, PART_WORK) ||
        !schema_read(checker, schema)) {
        return false;
    }
    if (visit(checker, schema, context) ||
        any_part(checker, schema_target(checker, schema), visit, context, depth + 1)) {
        return true;
    }
    struct element *parts = schema_get(schema, K_ALL_OF);
    for (size_t i = 0;
         parts && element_open(checker, parts) && i < parts->count && checker->work_left >= 0;
         i++) {
        if (any_part(checker, &parts->children[i], visit, context, depth + 1)) {
            return true;
        }
    }
    return false;
}

bool schema_any_part(struct checker *checker, struct element *schema, part_visitor *visit,
                     void *context) {
    return any_part(checker, schema, visit, context, 0);
}

struct search {
    enum keyword keyword;
    fingerprint name;
    struct element *found;
};

static bool lists_name(struct checker *checker, struct element *part, void *context) {
    struct search *search = context;
    struct element *names = schema_get(part, search->keyword);
    search->found =
        names && element_open_as_set(checker, names) ? element_find(names, search->name) : NULL;
    return search->found != NULL;
}

struct element *schema_find(struct checker *checker, struct element *schema, enum keyword keyword,
                            fingerprint name) {
    struct search search = {keyword, name, NULL};
    schema_any_part(checker, schema, lists_name, &search);
    return search.found;
}
