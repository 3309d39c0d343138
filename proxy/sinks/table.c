#include "proxy/sinks/table.h"

#include <assert.h>

/* One line for each sink, in the order of calling. The captures give records back as they are
 * flushed, so the history follows them. The log is last, so that whoever has read a line finds the
 * others up to date. */
#define SINKS(SINK)                                                                                \
    SINK(report_sink)                                                                              \
    SINK(metrics_sink)                                                                             \
    SINK(captures_sink)                                                                            \
    SINK(history_sink)                                                                             \
    SINK(spans_sink)                                                                               \
    SINK(log_sink)

#define DECLARE(name) extern const struct sink name;
#define LIST(name) &(name),

SINKS(DECLARE)

const struct sink *const SINK_TABLE[] = {SINKS(LIST) NULL};

static_assert(COUNT_OF(SINK_TABLE) <= MAX_SINKS + 1, "raise MAX_SINKS");
