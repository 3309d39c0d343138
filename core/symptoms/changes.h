/* What a MESSAGES_SNAPSHOT does to the messages that were shown: removes, moves or renames them. */
#pragma once

#include "core/conversation/merge.h"

/* Reports the worst of these. Returns whether there was any. */
bool judge_changes(struct chat *chat, const struct merge *merge);
