/* A recorded response with other ids, and else the same: its coding, its reads and its faults. */
#pragma once

#include "core/redact/id_changes.h"
#include "core/transcript/transcript.h"

/* How much new ids may add to a body. */
enum { MOST_ID_GROWTH_BYTES = 16 * 1024 * 1024 };

/* Adds the steps of `response` to `out`. `list` is as in struct id_changes, and is of no use
 * afterwards. A body that has none of the ids, or cannot be decoded, keeps its very bytes. False
 * when out of memory, or past MOST_ID_GROWTH_BYTES. */
bool response_with_new_ids(const struct transcript *response, struct id_change *list, size_t count,
                           struct transcript *out);
