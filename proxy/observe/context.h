/* What the observers of all workers share. It outlives them, and must not move. */
#pragma once

#include "proxy/observe/sinks.h"
#include "proxy/routes/router.h"

/* A worker's loop has one, and the thread that works off its backlog another. */
enum { THREAD_SLOTS_PER_WORKER = 2 };

struct observer_context {
    struct sinks sinks;
    struct records records;
    agui_threads *thread_memory; /* or NULL */
    agui_budget *budget;
    agui_baseline *baseline; /* owned, or NULL */
    struct router router;
};

/* `context` is zeroed but for its baseline, and borrows the rest. Call observer_context_fini()
 * whatever the result. */
bool observer_context_init(struct observer_context *context, const struct settings *settings,
                           const struct sink *const sink_table[]);
/* Follows sinks_flush(). Accepts a context that is still zeroed. */
void observer_context_fini(struct observer_context *context);
