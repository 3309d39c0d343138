/* After a merge, the client moves each result that has come apart from its call back under it. */
#pragma once

#include "core/conversation/chat.h"

/* The list must not be indexed, and is not afterwards. */
void keep_results_with_calls(struct chat *chat);
