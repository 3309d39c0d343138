/* The part of a long event that a finding is about. */
#pragma once

#include "core/base/slice.h"

/* Both lie in the event's text. */
struct excerpt {
    struct slice member; /* its start, from its name on */
    struct slice surroundings;
};

/* `pointer` may be NULL. If the text lacks that member, this is the nearest that would hold it; if
 * the text is no JSON, the place where it stops being so. It takes one pass. */
struct excerpt excerpt_at(struct slice text, const char *pointer);
