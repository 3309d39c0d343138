/* How alike two names are, for saying which one was meant. */
#pragma once

#include "core/base/slice.h"

/* The slips between them, or `limit` if there are no fewer. A slip adds, drops or changes a
 * character, or swaps two. Case and the kind of separator count for nothing. */
size_t name_distance(struct slice a, struct slice b, size_t limit);

/* About as many bytes could be scanned in the time that name_distance() may take. */
size_t name_distance_work(struct slice a, struct slice b, size_t limit);

/* Another name is near this one if their distance is below this. */
size_t near_limit(struct slice name);

/* Whether they are near enough for that alone to cause a finding. "step2" and "step1" are not, and
 * nor are "date" and "data". */
bool name_is_slip(struct slice written, struct slice meant);
