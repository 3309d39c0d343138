/* The findings of a capture, and how they differ between two. */
#pragma once

#include "core/transcript/capture.h"

/* Zeroed, it is empty. */
struct replay {
    json_t *counts;    /* how often each finding came, by its JSON text; NULL when out of memory */
    bool is_validated; /* the response is AG-UI or A2UI */
};

struct replay replay_of(const struct capture *capture, const agui_config *config);
void replay_fini(struct replay *replay);

/* Appends to the array each finding that `replay` has more often than `other`. Steals the array and
 * returns it, or NULL when out of memory. */
json_t *replay_list_surplus(json_t *array, const struct replay *replay, const struct replay *other);
