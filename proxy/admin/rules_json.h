#pragma once

#include <jansson.h>

/* The catalog as /live/rules gives it: a new value, or NULL when out of memory. */
json_t *live_rules_json(void);
