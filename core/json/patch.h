/* JSON Patch (RFC 6902), applied in place: the cost follows the patch, not the document. Patches
 * that keep asking for more, by copying large values or shifting long arrays, meet a limit. */
#pragma once

#include "core/json/document.h"

enum patch_op {
    PATCH_ADD,
    PATCH_REMOVE,
    PATCH_REPLACE,
    PATCH_MOVE,
    PATCH_COPY,
    PATCH_TEST,
    PATCH_UNKNOWN_OP,
};

struct patch_step {
    enum patch_op op;
    struct jvalue name; /* of the op */
    struct jvalue path;
    struct jvalue from;
    struct jvalue value;
    bool is_object;
};

struct patch_step patch_read_step(struct jvalue item);

/* A patch with its first steps read, since each step is checked and then applied, and most patches
 * are short. It borrows the text. */
enum { PATCH_READ_STEPS = 4 };
struct patch {
    struct jvalue steps;
    size_t read_count;
    struct patch_step read[PATCH_READ_STEPS];
    struct jwalk rest; /* stands on the last of those */
};

/* `steps` may be anything. */
void patch_read(struct patch *patch, struct jvalue steps);

/* for (struct patch_walk walk = patch_steps(&patch); patch_next(&walk);) { use(walk.step); } */
struct patch_walk {
    const struct patch *patch;
    struct jwalk rest;
    size_t index;
    struct patch_step step;
};

static inline struct patch_walk patch_steps(const struct patch *patch) {
    return (struct patch_walk){.patch = patch, .rest = patch->rest, .index = SIZE_MAX};
}

bool patch_next(struct patch_walk *walk);

/* Only such a patch can make a document far larger than the two texts. `steps` may be anything. */
bool patch_copies(struct jvalue steps);

struct patch_result {
    enum tree_status status; /* our own limits */
    const char *cause;       /* static: why `step` does not apply; NULL if all did */
    size_t index;
    struct patch_step step;
};

/* Applies well-formed steps to a known document, passing over unknown ops. The document is
 * forgotten if any step fails, so there is nothing to undo. */
struct patch_result patch_apply_read(struct document *document, const struct patch *patch);
struct patch_result patch_apply(struct document *document, struct jvalue steps);
