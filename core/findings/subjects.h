/* The subject of a finding is the tool or the step that it concerns. Rules pass it around as a
 * fingerprint, with 0 for none. The name is kept here, once, until the validator is freed. */
#pragma once

#include "core/findings/context.h"

struct subject {
    struct entry entry;
    bool is_step;
    uint64_t last_set; /* the serial of the last tool_set that took it */
    char name[];       /* UTF-8; one tool's or step's is cut to TABLE_KEPT_KEY_BYTES */
};

enum { MOST_NAMED_TOOLS = 16 };

/* The tools of a finding about several calls, in whatever order those came. Start it zeroed, and
 * fill only one at a time. */
struct tool_set {
    uint64_t serial;
    size_t count;
    fingerprint digest;                            /* of all the names */
    const struct subject *first[MOST_NAMED_TOOLS]; /* by name */
};

/* Each keeps the name, and gives 0 for an absent one. A tool's is its fingerprint_text(). */
fingerprint subject_keep_tool(struct context *ctx, struct slice name);
fingerprint subject_keep_step(struct context *ctx, struct slice name);

void tool_set_add(struct context *ctx, struct tool_set *set, fingerprint tool);
/* Its name is the tools', joined. A set of one is that tool, and an empty one gives 0. */
fingerprint subject_keep_tools(struct context *ctx, const struct tool_set *set);

/* NULL if the name was never kept, or there was no room for it. */
const struct subject *subject_find(const struct context *ctx, fingerprint subject);

void subjects_fini(struct context *ctx);
