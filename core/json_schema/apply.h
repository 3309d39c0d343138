/* Applying a schema to a value. */
#pragma once

#include "core/json_schema/keywords.h"

/* The name that a misfit was about, or 0, and the text of the object that has or lacks it. */
struct told_name {
    const char *object;
    fingerprint name;
};

/* One place where a value does not fit. It is valid during the call that delivers it. */
struct schema_misfit {
    enum keyword keyword;
    struct element *schema; /* which has that keyword */
    struct element *scope;  /* the whole of which that is a part; it has the legal names */
    struct element *value;
    struct jvalue name; /* of the member that is missing or is not allowed, if that is the fault */
    const struct element *member; /* the one that is not allowed */
    bool is_in_choice;            /* it lies in the branch of an anyOf or oneOf that was meant */
    bool fits_several;            /* for K_ONE_OF */
    fingerprint name_hash;
    const struct told_name *earlier; /* one for each misfit that the check has delivered */
    size_t earlier_count;
};

/* A check reports no more than these. */
enum { MOST_MISFITS = 16 };

struct check_options {
    /* May use the checker for all but another check. With NULL, a check ends at its first. */
    void (*on_misfit)(void *context, const struct schema_misfit *misfit);
    void *context;
    bool is_closed; /* as if the schema had "unevaluatedProperties": false */
};

/* Adds to the checker's marks and doubts. The caller closes `value`, which it may have opened. */
enum verdict schema_apply(struct checker *checker, struct element *schema, struct element *value,
                          struct check_options options);
