#pragma once

#include <stdbool.h>

/* Whether some server could take a segment of the target's path for "." or "..". Servers differ, so
 * this counts every reading: %XX decoded, \ as a separator, and ;parameters dropped. */
bool target_has_dot_segment(const char *target);
