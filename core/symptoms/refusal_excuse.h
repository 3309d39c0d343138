/* What the words of an error say about its cause. They can only keep a symptom from being raised.
 */
#pragma once

#include "core/base/slice.h"

/* How much of an error's text is read. */
enum { EXCUSE_BYTES = 512 };

/* Whether it speaks of credentials, a rate limit, a busy thread, an outage or too long a chat. */
bool error_has_excuse(struct slice text);
/* Whether it speaks of bad input. */
bool error_blames_request(struct slice text);
