/* JSON Patch as the client applies it. core/json/patch.h holds a patch to RFC 6902, and gives the
 * document up at a fault. The client is laxer about indexes, and keeps the value that it had. */
#pragma once

#include "core/conversation/kept_value.h"

/* Applies all of the steps to `*root`, or none. `tree` is from kept_value_begin(). */
bool client_patch(struct chat *chat, struct tree *tree, struct jnode *root, struct jvalue steps);
