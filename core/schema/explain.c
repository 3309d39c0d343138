#include "core/schema/check.h"

#include <stdio.h>

struct expectation {
    char text[160];
};

static struct expectation expect(const struct schema *schema) {
    static const char *const kinds[] = {
        [SCHEMA_ANY] = "any JSON value",
        [SCHEMA_BOOLEAN] = "a boolean",
        [SCHEMA_INTEGER] = "a whole number of magnitude below 2^53",
        [SCHEMA_COUNT] = "a whole number from 0",
        [SCHEMA_STRING] = "a string",
        [SCHEMA_POINTER] = "a JSON Pointer, such as /items/0",
        [SCHEMA_ENUM] = "",
        [SCHEMA_ARRAY] = "an array",
        [SCHEMA_STRING_OR_ARRAY] = "a string or an array of parts",
        [SCHEMA_ANY_OBJECT] = "an object",
        [SCHEMA_OBJECT] = "an object",
        [SCHEMA_UNION] = "an object",
    };
    struct expectation expectation;
    snprintf(expectation.text, sizeof expectation.text, "%s%s", kinds[schema->kind],
             schema->nonempty ? " with at least one item" : "");
    for (size_t i = 0; schema->kind == SCHEMA_ENUM && i < schema->count; i++) {
        size_t used = strlen(expectation.text);
        const char *separator = i == 0 ? "" : i + 1 < schema->count ? ", " : " or ";
        snprintf(expectation.text + used, sizeof expectation.text - used, "%s'%s'", separator,
                 schema->values[i]);
    }
    return expectation;
}

struct misfit_text misfit_explain(const struct misfit *misfit) {
    struct misfit_text out;
    struct shown where = show(slice_of(misfit->pointer->text));
    switch (misfit->kind) {
    case MISFIT_MISSING:
        if (jvalue_exists(misfit->misspelling)) {
            snprintf(out.text, sizeof out.text, "%s is missing; rename %s to it", where.text,
                     jvalue_show(misfit->misspelling).text);
        } else {
            snprintf(out.text, sizeof out.text, "%s is missing; add it as %s", where.text,
                     expect(misfit->schema).text);
        }
        break;
    case MISFIT_OPTIONAL_NULL:
        snprintf(out.text, sizeof out.text, "%s is null; leave an optional field out instead",
                 where.text);
        break;
    case MISFIT_UNKNOWN_PROPERTY:
        if (misfit->meant) {
            snprintf(out.text, sizeof out.text, "%s is dropped by clients; spell it '%s'",
                     where.text, misfit->meant);
        } else {
            snprintf(out.text, sizeof out.text,
                     "%s is not in the protocol and is dropped; move it into metadata", where.text);
        }
        break;
    case MISFIT_RETIRED_OPTION:
        snprintf(out.text, sizeof out.text, "%s is the retired %s; use %s", where.text,
                 jvalue_show(misfit->value).text, expect(misfit->schema).text);
        break;
    default: {
        bool is_enum_value = misfit->schema->kind == SCHEMA_ENUM && misfit->value.kind == J_STRING;
        struct shown value = jvalue_show(is_enum_value ? misfit->value : NO_JVALUE);
        snprintf(out.text, sizeof out.text, "%s is %s, but must be %s", where.text,
                 is_enum_value ? value.text : jkind_name(misfit->value.kind),
                 expect(misfit->schema).text);
    }
    }
    return out;
}
