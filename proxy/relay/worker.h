/* A thread with one event loop, which serves each connection that it accepts to the end. */
#pragma once

#include "proxy/relay/relay.h"

struct worker;

/* `relay` must outlive it. `index` is below --workers, and picks its thread slots. NULL on failure.
 */
struct worker *worker_start(struct relay *relay, size_t index);

/* These are for the thread that started it. */

/* It accepts no more connections, and finishes when its last exchange has. */
void worker_drain(struct worker *worker);
bool worker_has_finished(const struct worker *worker);
/* Aborts the exchanges that are left, waits for the thread, and frees the worker. */
void worker_stop(struct worker *worker);
