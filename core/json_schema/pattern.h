/* The regular expressions of `pattern`, and the formats, which are matched as such too. */
#pragma once

#include "core/json_schema/checker.h"

/* `pattern` and `subject` are JSON strings. The pattern is compiled once, and is known by the
 * address of its text, which must outlive the checker. */
enum verdict pattern_match(struct checker *checker, struct jvalue pattern, struct jvalue subject);

/* Whether it is wrong in JavaScript too, as far as can be told here. */
bool pattern_is_broken(struct checker *checker, struct jvalue pattern);

void patterns_free(struct checker *checker);

struct format {
    const char *name;
    const char *meaning; /* such as "a date (YYYY-MM-DD)" */
    const char *pattern; /* as JSON */
    bool is_loose;       /* the pattern lets through more than the standard does */
};

/* NULL for one that is not understood. */
const struct format *format_named(struct slice name);
enum verdict format_match(struct checker *checker, struct jvalue name, struct jvalue subject);
