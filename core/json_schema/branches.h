/* Which branch of an anyOf or oneOf a value was meant to fit, when it fits none. */
#pragma once

#include "core/json_schema/keywords.h"

/* Whether the schema leaves room for a value of this kind. */
bool schema_admits_kind(struct checker *checker, struct element *schema, struct jvalue value);

/* `branches` is open, and so is `value` if it is an object. NULL if none stands out. */
struct element *branch_meant(struct checker *checker, struct element *branches,
                             struct element *value);

/* The key under the `properties` of any part that `name` is most like, if it is near one. */
const struct element *schema_nearest_property(struct checker *checker, struct element *schema,
                                              struct jvalue name);

/* The key, or string item, in an open element that `name` is most like, if it is near one. */
struct nearest {
    const struct element *found;
    size_t distance; /* to beat; start with near_limit() */
};
void nearest_among(struct checker *checker, struct nearest *nearest, const struct element *names,
                   struct slice name);
