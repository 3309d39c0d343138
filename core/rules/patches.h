/* The JSON Patches of state and activity deltas: their form, and whether they apply. */
#pragma once

#include "core/decode/event.h"
#include "core/findings/findings.h"
#include "core/json/patch.h"

struct patch_flaws {
    const char *cause; /* what is wrong with the first malformed step; NULL if there is none */
    size_t index;
    const char *member;       /* "", "/op" or "/path" */
    struct jvalue unknown_op; /* the first one before any malformed step */
    size_t unknown_index;
};
struct patch_flaws patch_find_flaws(const struct patch *patch);

/* Applies the patch of a STATE_DELTA or an ACTIVITY_DELTA, and reports a failure. Returns the limit
 * that it met.
 */
enum tree_status judge_patch(struct context *ctx, struct document *document,
                             const struct event *event, const struct patch *patch,
                             struct site site);
