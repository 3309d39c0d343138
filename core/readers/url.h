/* The little that `check` needs to know of a URL. */
#pragma once

#include "core/base/slice.h"

bool url_is_http(const char *text);

bool url_has_credentials(const char *url);

/* Why its parts cannot be told apart, in words that do not quote it; or NULL. */
const char *url_find_fault(const char *url);

/* Without the query; empty if there is none. */
struct slice url_path(struct slice url);
/* The same, but "/" if there is none, for the caller to free. NULL when out of memory. */
char *url_copy_path(const char *url);

/* Without credentials, query and fragment, for the caller to free. NULL when out of memory.
 * `url` must have no fault, or its parts cannot be told. */
char *url_without_secrets(const char *url);
