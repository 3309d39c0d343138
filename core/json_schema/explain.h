/* A misfit in words. They quote the schema and the value's keys, and never the value. */
#pragma once

#include "core/json_schema/apply.h"

/* What follows the name of the place: "is a number; send a string". */
struct explanation {
    size_t size;
    char text[640];
};

/* Empty if an earlier misfit of the same check tells of the same cause. */
struct explanation schema_misfit_explain(struct checker *checker,
                                         const struct schema_misfit *misfit);
