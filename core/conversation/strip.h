/* What the client leaves of a value that an agent sent: it drops unknown members, items of unknown
 * kinds and the nulls that it forgives. */
#pragma once

#include "core/conversation/words.h"

/* Each appends to `out`. The value must fit its schema well enough not to fail the client. */
/* Also turns retired binary parts into media parts. */
void strip_message(struct chat *chat, struct jvalue message, struct buffer *out);
void strip_result_content(struct chat *chat, struct jvalue content, struct buffer *out);
