/* The schema checker as A2UI uses it: the official documents, where references lead, and which
 * types of A2UI mark a value. Nothing is read before it is needed. */
#pragma once

#include "core/a2ui/official.h"
#include "core/json_schema/apply.h"

/* What a schema says that a value is. */
enum role_mark {
    IS_CHILD = 1,
    IS_CHILD_LIST,
    IS_CALL,
    IS_STRING_SLOT, /* a function that is called in one of these must return that type */
    IS_NUMBER_SLOT,
    IS_BOOLEAN_SLOT,
    IS_LIST_SLOT,
};

/* It must not move. A document's tag is its dialect. */
struct schemas {
    struct checker checker;
    struct schema_document catalogs[OFFICIAL_COUNT];
    struct schema_document common_types[DIALECT_COUNT];
    struct schema_document messages[DIALECT_COUNT];
};

void schemas_init(struct schemas *schemas, const struct hash_key *hash_key, struct account *account,
                  size_t max_bytes);
/* Close other documents that used its checker first. */
void schemas_fini(struct schemas *schemas);

/* These give NULL where there is none, and at a limit. */
struct element *schemas_payload(struct schemas *schemas, enum dialect dialect, const char *key);
/* `pointer` starts at the common types' $defs, as in "/Checkable". */
struct element *schemas_common(struct schemas *schemas, enum dialect dialect, const char *pointer);

/* Whether a catalog's map of types or functions takes in others, by $ref or allOf. Accepts NULL. */
bool map_has_imports(struct checker *checker, struct element *map);

/* Whether a string may be an identifier by Unicode's UAX #31, as 1.0 wants of ids and names. */
bool is_identifier(struct checker *checker, struct jvalue string);
