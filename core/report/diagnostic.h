/* A finding with all else that a report says of it. */
#pragma once

#include "core/baseline/identity.h"

#include <agui/validate.h>

struct diagnostic {
    agui_finding finding;
    const char *file;   /* in a report on several; else NULL */
    const char *origin; /* or NULL */
    struct identity identity;
    bool shows_identity; /* a baseline is in use */
    bool is_known;
    struct diagnostic *next;
};

/* It borrows its strings. The identity has only what the finding itself tells. */
struct diagnostic diagnostic_of(const agui_finding *finding, const char *origin);
/* The same with the whole identity, for the finding that the validator is reporting. */
struct diagnostic diagnostic_now(const agui_validator *validator, const agui_finding *finding,
                                 const char *origin);
/* One block with its own strings, for free(). NULL when out of memory. */
struct diagnostic *diagnostic_copy(struct diagnostic original);
