/* The subject of a finding is the tool or the step that it concerns. Rules pass it around as a
 * fingerprint, with 0 for none. The name is kept here, once, until the validator is freed. */
#pragma once

#include "core/findings/context.h"

struct subject {
    struct entry entry;
    bool is_step;
    char name[]; /* UTF-8, cut to TABLE_KEPT_KEY_BYTES */
};

/* Each keeps the name, and gives 0 for an absent one. A tool's is its fingerprint_text(). */
fingerprint subject_keep_tool(struct context *ctx, struct slice name);
fingerprint subject_keep_step(struct context *ctx, struct slice name);

/* NULL if the name was never kept, or there was no room for it. */
const struct subject *subject_find(const struct context *ctx, fingerprint subject);

void subjects_fini(struct context *ctx);
