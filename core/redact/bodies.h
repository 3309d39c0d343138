/* Veils an exchange's two decoded bodies, which share their stand-ins. */
#pragma once

#include "core/base/buffer.h"
#include "core/redact/concessions.h"

#include <agui/validate.h>

/* All is borrowed. Each `veiled` starts as a copy, and is written over. */
struct bodies {
    struct slice request;
    char *veiled_request;
    struct slice response;
    char *veiled_response;
    const char *content_type; /* of the response, or NULL */
    int status;
    bool is_ag_ui; /* or A2UI */
    struct concessions *concessions;
};

/* False when out of memory, and words may then be left. */
bool bodies_veil(const struct bodies *bodies, const agui_config *config);

/* How many decoded bytes the validator allows for each encoded one. */
size_t bodies_max_expansion(const agui_config *config);
