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
};

struct patch_step patch_read_step(struct jvalue item);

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
struct patch_result patch_apply(struct document *document, struct jvalue steps);
