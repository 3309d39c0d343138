#pragma once

#include "config/settings.h"

/* Whether the row has different values in the two. */
bool setting_differs(const struct settings *first, const struct settings *second, size_t row);
