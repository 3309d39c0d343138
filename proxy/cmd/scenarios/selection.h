/* Turns the values of --scenarios into scenarios. */
#pragma once

#include "config/settings.h"

#include <jansson.h>

/* An object that has each checked scenario under its name, in order, for the caller to release.
 * NULL after it has said on standard error what is wrong. */
json_t *selection_load(const struct text_list *choices);
