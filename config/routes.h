/* The named routes of the config file. docs/routes.md describes them. */
#pragma once

#include "config/settings.h"

#include <jansson.h>

enum { MAX_NAMED_ROUTES = 100 };

/* Reads the value of the key "routes" into `settings`. */
bool routes_read(struct settings *settings, json_t *list);

/* The index of the first route that matches a path with no query; `route_count` if none does. */
size_t routes_match(const struct settings *settings, const char *path);
