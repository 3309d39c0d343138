#include "core/a2ui/schemas.h"

#include "core/base/vector.h"
#include "core/json_schema/pattern.h"

#define COMMON_TYPES "common_types.json"

/* CopilotKit sends its renderer's common types inside the catalog, and they come first. */
static struct element *find_common_type(struct schemas *schemas, struct schema_document *from,
                                        struct slice uri, struct slice pointer) {
    struct checker *checker = &schemas->checker;
    struct element *sent =
        element_at(checker, element_member(checker, &from->root, SLICE(COMMON_TYPES)), pointer);
    enum dialect dialect = slice_contains(uri, SLICE("/v1_0/"))  ? DIALECT_1_0
                           : slice_contains(uri, SLICE("/v0_9")) ? DIALECT_0_9
                           : from->tag == DIALECT_1_0            ? DIALECT_1_0
                                                                 : DIALECT_0_9;
    return sent ? sent : element_at(checker, &schemas->common_types[dialect].root, pointer);
}

/* As in the renderer, "#/$defs/DynamicString" is the common type if the catalog has none. */
static struct element *resolve(void *user, struct schema_document *from, struct slice uri,
                               struct slice pointer) {
    struct schemas *schemas = user;
    if (!uri.size || slice_ends_with(uri, SLICE(COMMON_TYPES))) {
        return pointer.size ? find_common_type(schemas, from, uri, pointer) : NULL;
    }
    for (size_t i = 0; i < OFFICIAL_COUNT; i++) {
        if (slice_is(uri, official_catalogs[i].id)) {
            return element_at(&schemas->checker, &schemas->catalogs[i].root, pointer);
        }
    }
    return slice_is(uri, "catalog.json") ? element_at(&schemas->checker, &from->root, pointer)
                                         : NULL;
}

static unsigned mark_of(struct slice text) {
    static const struct {
        const char *ending;
        enum role_mark mark;
    } marks[] = {{"/ComponentId", IS_CHILD},           {"/Child", IS_CHILD},
                 {"componentRef", IS_CHILD},           {"/ChildList", IS_CHILD_LIST},
                 {"componentRefList", IS_CHILD_LIST},  {"/FunctionCall", IS_CALL},
                 {"/DynamicString", IS_STRING_SLOT},   {"/DynamicNumber", IS_NUMBER_SLOT},
                 {"/DynamicBoolean", IS_BOOLEAN_SLOT}, {"/DynamicStringList", IS_LIST_SLOT}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (slice_ends_with(text, slice_of(marks[i].ending))) {
            return marks[i].mark;
        }
    }
    return 0;
}

static const char *const annotations[] = {"returnType",
                                          "allowedCallers",
                                          "requiresUserActivation",
                                          "allowedParents",
                                          "allowedChildren",
                                          "metadata",
                                          NULL};

static const struct schema_host host = {resolve, mark_of, annotations};

void schemas_init(struct schemas *schemas, const struct hash_key *hash_key, struct account *account,
                  size_t max_bytes) {
    schemas->checker = checker_make(&host, schemas, hash_key, account, max_bytes);
    for (size_t i = 0; i < OFFICIAL_COUNT; i++) {
        schema_document_init(&schemas->catalogs[i], official_catalogs[i].json,
                             official_catalogs[i].dialect);
    }
    for (enum dialect i = 0; i < DIALECT_COUNT; i++) {
        schema_document_init(&schemas->common_types[i], official_dialects[i].common_types, i);
        schema_document_init(&schemas->messages[i], official_dialects[i].messages, i);
    }
}

void schemas_fini(struct schemas *schemas) {
    for (size_t i = 0; i < OFFICIAL_COUNT; i++) {
        element_close(&schemas->checker, &schemas->catalogs[i].root);
    }
    for (enum dialect i = 0; i < DIALECT_COUNT; i++) {
        element_close(&schemas->checker, &schemas->common_types[i].root);
        element_close(&schemas->checker, &schemas->messages[i].root);
    }
    checker_fini(&schemas->checker);
}

struct element *schemas_payload(struct schemas *schemas, enum dialect dialect, const char *key) {
    return element_member(&schemas->checker, &schemas->messages[dialect].root, slice_of(key));
}

struct element *schemas_common(struct schemas *schemas, enum dialect dialect, const char *pointer) {
    struct element *root = &schemas->common_types[dialect].root;
    return element_at(&schemas->checker, element_member(&schemas->checker, root, SLICE("$defs")),
                      slice_of(pointer));
}

bool map_has_imports(struct checker *checker, struct element *map) {
    const struct element *reference = element_member(checker, map, SLICE("$ref"));
    const struct element *parts = element_member(checker, map, SLICE("allOf"));
    return (reference && reference->value.kind == J_STRING) ||
           (parts && parts->value.kind == J_ARRAY);
}

bool is_identifier(struct checker *checker, struct jvalue string) {
    static const char text[] = "\"^[\\\\p{XID_Start}_]\\\\p{XID_Continue}*$\"";
    static const struct jvalue pattern = {text, sizeof text - 1, J_STRING, false};
    struct slice name = checker_text(checker, string);
    for (size_t i = 0; i < name.size; i++) {
        char lower = (char)(name.data[i] | 0x20);
        if ((unsigned char)name.data[i] > 0x7F) {
            return pattern_match(checker, pattern, string) != MISFITS;
        }
        if (name.data[i] != '_' && (lower < 'a' || lower > 'z') && !(i && is_digit(name.data[i]))) {
            return false;
        }
    }
    return name.size > 0;
}
