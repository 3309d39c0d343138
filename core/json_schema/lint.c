#include "core/json_schema/lint.h"

#include "core/json_schema/pattern.h"

static const char expected_types[] = "must be null, boolean, integer, number, string, array or "
                                     "object, as a string or an array of strings";

static const char *const expected[] = {
    [FORM_BOOLEAN] = "must be true or false",
    [FORM_NUMBER] = "must be a number",
    [FORM_ABOVE_ZERO] = "must be a number above 0",
    [FORM_COUNT] = "must be a whole number, 0 or more",
    [FORM_STRING] = "must be a string",
    [FORM_LIST] = "must be an array of one value or more",
    [FORM_NAMES] = "must be an array of names",
    [FORM_NAMES_BY_NAME] = "must be an object of arrays of names",
    [FORM_TYPES] = expected_types,
    [FORM_SCHEMA] = "must be a schema: an object, true or false",
    [FORM_SCHEMAS] = "must be an array of one schema or more",
    [FORM_SCHEMAS_BY_NAME] = "must be an object of schemas",
};

static const char broken_pattern[] = "is no regular expression";

static struct schema_flaw flaw_of_member(struct checker *checker, struct element *schema,
                                         struct element *member) {
    enum keyword keyword = keyword_of(JVALUE_PREFIX(member->key), member->value);
    if (keyword == KEYWORD_COUNT) {
        return (struct schema_flaw){0};
    }
    enum form form = keyword_table[keyword].form;
    if (!member_has_form(checker, keyword, member)) {
        return (struct schema_flaw){member->value, expected[form]};
    }
    if (keyword == K_PATTERN && pattern_is_broken(checker, member->value)) {
        return (struct schema_flaw){member->value, broken_pattern};
    }
    /* Some generators refer to a type's properties as if that type were the whole file. */
    struct slice reference = keyword == K_REF ? JVALUE_PREFIX(member->value) : NO_SLICE;
    if (slice_starts_with(reference, SLICE("#/")) &&
        !slice_starts_with(reference, SLICE("#/properties/")) && !member->is_rebased &&
        schema_get(schema, K_REF) && !schema_target(checker, schema) &&
        schema->keywords->is_resolved) {
        return (struct schema_flaw){member->value, "leads to nothing in this file"};
    }
    if (keyword == K_PATTERN_PROPERTIES && element_open(checker, member)) {
        FOR_EACH_CHILD(property, member) {
            if (pattern_is_broken(checker, property->key)) {
                return (struct schema_flaw){property->value,
                                            "has a name that is no regular expression"};
            }
        }
    }
    return form == FORM_SCHEMA  ? schema_find_flaw(checker, member)
           : form > FORM_SCHEMA ? schemas_find_flaw(checker, member)
                                : (struct schema_flaw){0};
}

struct schema_flaw schema_find_flaw(struct checker *checker, struct element *schema) {
    struct schema_flaw flaw = {0};
    if (!is_schema(schema->value)) {
        return (struct schema_flaw){schema->value, expected[FORM_SCHEMA]};
    }
    if (schema_read(checker, schema)) {
        FOR_EACH_CHILD(member, schema) {
            flaw = flaw.problem ? flaw : flaw_of_member(checker, schema, member);
        }
    }
    return flaw;
}

struct schema_flaw schemas_find_flaw(struct checker *checker, struct element *schemas) {
    struct schema_flaw flaw = {0};
    if (element_open(checker, schemas)) {
        FOR_EACH_CHILD(schema, schemas) {
            flaw = flaw.problem ? flaw : schema_find_flaw(checker, schema);
        }
    }
    return flaw;
}
