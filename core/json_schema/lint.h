/* Finds what is wrong with a schema itself, for one that an operator supplies. A keyword that is
 * not understood and a reference to another document are not wrong: values there are skipped. */
#pragma once

#include "core/json_schema/keywords.h"

struct schema_flaw {
    struct jvalue place; /* absent if there is no flaw */
    const char *problem; /* static, such as "must be a number" */
};

/* The first one in the schema, or in any below it. */
struct schema_flaw schema_find_flaw(struct checker *checker, struct element *schema);
/* The same for each member or item. */
struct schema_flaw schemas_find_flaw(struct checker *checker, struct element *schemas);
