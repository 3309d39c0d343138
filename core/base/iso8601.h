/* Dates as JavaScript writes them. The C library's converters may read time zone files. */
#pragma once

#include "core/base/slice.h"

/* Reads YYYY-MM-DDThh:mm[:ss[.f]] with Z or an offset, as milliseconds since 1970, dropping the
 * fraction. Returns 0 for anything else: without a zone, the moment is not known. */
int64_t iso8601_unix_ms(struct slice text);
