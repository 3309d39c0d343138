/* Dates as JavaScript writes them. The C library's converters may read time zone files. */
#pragma once

#include "core/base/slice.h"

/* Reads YYYY-MM-DDThh:mm[:ss[.f]] with Z or an offset, as microseconds since 1970. False for
 * anything else: without a zone, the moment is not known. */
bool iso8601_read(struct slice text, int64_t *unix_us);
/* The same in milliseconds, of whole seconds. 0 for anything else, and before 1970. */
int64_t iso8601_unix_ms(struct slice text);
