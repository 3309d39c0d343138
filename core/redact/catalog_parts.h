/* Takes an A2UI catalog apart, into what the validator reads and what is only prose or an example.
 */
#pragma once

#include "core/json/jvalue.h"

/* Each member may be NULL. All values lie in the catalog's text. */
struct catalog_visitor {
    /* `name` is the key of the property or the definition that the schema is for, or is a branch
     * or an item of. It is absent for members of any name. */
    void (*on_schema)(void *context, struct jvalue name, struct jvalue schema);
    void (*on_function)(void *context, struct jvalue name);
    /* For each value that is no part of the catalog's structure or of its listed options. */
    void (*on_words)(void *context, struct jvalue value);
    void *context;
};

/* Takes a value of any kind. */
void catalog_parts_visit(struct jvalue catalog, const struct catalog_visitor *visitor);

/* The same for an object of schemas by name. */
void catalog_parts_visit_schemas(struct jvalue schemas, const struct catalog_visitor *visitor);
