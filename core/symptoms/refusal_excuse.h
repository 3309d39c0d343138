/* What the words of an error say about its cause. They can only rule a symptom out. */
#pragma once

#include "core/symptoms/phrases.h"

/* Whether it speaks of credentials, a rate limit, a busy thread, an outage or too long a chat. */
bool error_has_excuse(struct slice text);
/* Whether it speaks of bad input. */
bool error_blames_request(struct slice text);
