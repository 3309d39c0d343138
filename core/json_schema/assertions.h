/* The keywords that look at one value, and hold no other schema. */
#pragma once

#include "core/json_schema/keywords.h"

bool kind_is_allowed(struct jvalue value, unsigned kinds);
/* The same, but UNSURE of a number that cannot be read. */
enum verdict type_holds(struct checker *checker, struct jvalue value, unsigned kinds);

/* The value of a keyword that is a bound. Absent for an exclusive one that is switched off. */
struct jvalue assertion_bound(const struct element *schema, enum keyword keyword);

/* For a keyword from K_CONST to K_MAX_PROPERTIES, which the schema has and which applies to the
 * value's kind. It may open the value. */
enum verdict assertion_holds(struct checker *checker, struct element *schema, enum keyword keyword,
                             struct element *value);
