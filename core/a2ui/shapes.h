/* Checks a part of a message against a schema, and reports its misfits as faults. */
#pragma once

#include "core/a2ui/list.h"

struct shape {
    const struct spot *spot;
    struct jvalue whole; /* what the spot's pointer leads to */
    const char *prefix;  /* of pointers, if `whole` lies below the spot instead; or NULL */
    const char *owner;   /* names the checked value in a message, such as "this 'Text'" */
    enum check check;
    /* The check for one misfit, or CHECK_COUNT to pass over it. May be NULL. */
    enum check (*classify)(const struct shape *shape, const struct schema_misfit *misfit);
    const void *context;    /* for `classify` */
    struct jvalue stand_in; /* where to point if the checked value is not in `whole` */
    bool is_closed;
    bool first_only;
};

/* Each returns false if there is a misfit, and does nothing with a NULL schema. The caller closes
 * `value`, and then settles the doubts. */
bool shape_check_element(const struct shape *shape, struct element *schema, struct element *value);
bool shape_check(const struct shape *shape, struct element *schema, struct jvalue value);

/* Keeps a member of an open element from being checked. Returns it, or NULL. */
struct element *shape_exempt(struct checker *checker, struct element *object, const char *name);
