/* A stored exchange as the live page gets it; proxy/admin/page/api.d.ts has the types. Each
 * function returns a new value, or NULL if there is no such exchange or the connection has a fault.
 */
#pragma once

#include "proxy/sinks/history/sql.h"

#include <jansson.h>

json_t *row_summary_json(struct sql *sql, int64_t id);
/* The summary, with the timeline, the findings and the payloads. */
json_t *row_whole_json(struct sql *sql, int64_t id);
