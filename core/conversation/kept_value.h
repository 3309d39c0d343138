/* A JSON value that the client holds, charged to the chat. A failure loses the chat, after which
 * the value is good only for kept_value_fini(). */
#pragma once

#include "core/conversation/chat.h"
#include "core/json/document.h"

/* Zeroed, it is absent. */
struct kept_value {
    struct document document;
    size_t tidy_bytes; /* what it took when it last had no waste */
};

/* Copies `json`. */
bool kept_value_set(struct chat *chat, struct kept_value *value, struct slice json);
void kept_value_fini(struct kept_value *value);
void kept_value_write(const struct kept_value *value, struct buffer *out);

/* Any use of the tree goes between these two. Its nodes die at the second. NULL on failure. */
struct tree *kept_value_begin(struct chat *chat, struct kept_value *value);
void kept_value_end(struct chat *chat, struct kept_value *value);

/* Copies a value from outside into a tree, and tells its depth. */
bool tree_adopt(struct tree *tree, struct jvalue value, struct jnode *node, size_t *depth);
