/* Reading one schema. Each element here is a schema: an object, true or false. */
#pragma once

#include "core/json_schema/element.h"
#include "core/json_schema/keyword_set.h"

/* What a keyword's value must be. */
enum form {
    FORM_ANY,
    FORM_BOOLEAN,
    FORM_NUMBER,
    FORM_ABOVE_ZERO,
    FORM_COUNT,
    FORM_STRING,
    FORM_LIST,
    FORM_NAMES,
    FORM_NAMES_BY_NAME,
    FORM_TYPES,
    FORM_SCHEMA,
    FORM_SCHEMAS,
    FORM_SCHEMAS_BY_NAME,
};

struct keyword_info {
    const char *name;
    enum form form;
    enum jkind applies_to; /* J_ABSENT for every kind */
};

extern const struct keyword_info keyword_table[KEYWORD_COUNT];

/* What a schema's member stands for. KEYWORD_COUNT if its name is no keyword's. */
enum keyword keyword_of(struct slice name, struct jvalue value);
bool keyword_has_form(enum keyword keyword, struct jvalue value);
/* The same, but it overlooks what a later member of the same name replaces. */
bool member_has_form(struct checker *checker, enum keyword keyword, struct element *member);

static inline bool is_schema(struct jvalue value) {
    return value.kind == J_OBJECT || value.kind == J_BOOLEAN;
}

/* Reads the keywords, if that is still to do. False if it is no schema, or a limit is met. */
bool schema_read(struct checker *checker, struct element *schema);

/* Makes a map of names to schemas stand for a schema that has it as its `properties`. `schema` then
 * borrows from `storage`, and is not to be closed. */
struct properties_schema {
    struct element schema;
    struct keywords keywords;
};
struct element *schema_of_properties(struct properties_schema *storage, struct element *properties);

/* The functions below take a schema that has been read. */

/* The keyword's value, or NULL. */
static inline struct element *schema_get(const struct element *schema, enum keyword keyword) {
    return schema->keywords->present >> keyword & 1
               ? &schema->children[schema->keywords->at[keyword]]
               : NULL;
}

/* Where its $ref leads. NULL if it has none, and if that is nowhere: nothing is ever fetched. */
struct element *schema_target(struct checker *checker, struct element *schema);

/* Visits the schema, and those that it includes by $ref and allOf, until `visit` returns true.
 * Returns whether it did. The schema need not have been read, and each part has been. */
typedef bool part_visitor(struct checker *checker, struct element *part, void *context);
bool schema_any_part(struct checker *checker, struct element *schema, part_visitor *visit,
                     void *context);

/* The entry for a name under the `properties` or `required` of any part, or NULL. */
struct element *schema_find(struct checker *checker, struct element *schema, enum keyword keyword,
                            fingerprint name);
