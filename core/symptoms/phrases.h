/* Finds words in an error's text or a tool's name, however they are spelt and joined. */
#pragma once

#include "core/base/slice.h"

enum { PHRASE_SEARCH_BYTES = 512 };

/* Looks at the text's first PHRASE_SEARCH_BYTES. Phrases are in lower case, with a space wherever a
 * word must begin or end. */
bool has_phrase(struct slice text, const char *const phrases[], size_t count);
