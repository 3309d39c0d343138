/* The history as JSON. docs/live-page.md describes it, and page/api.d.ts gives its types.
 * Each of the first four returns a new value, or NULL when out of memory. */
#pragma once

#include "proxy/sinks/history/view.h"
#include "proxy/sinks/metrics/metrics.h"

#include <jansson.h>

json_t *live_exchanges_json(const struct history *history, const struct view_filter *filter);
json_t *live_exchange_json(const struct view *view);
json_t *live_totals_json(const struct metrics *metrics);
json_t *live_rules_json(void);

/* AGUI_SEVERITY_OFF for any other word, and for NULL. */
agui_severity live_severity_named(const char *name);
