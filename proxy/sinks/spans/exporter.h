/* Spans that have ended wait here, and a thread sends them in batches. Each is tallied once, as
 * exported or as dropped. */
#pragma once

#include "proxy/sinks/spans/options.h"

#include <otlp.pb-c.h>

struct exporter;

/* Borrows both. NULL on failure. */
struct exporter *exporter_start(const struct otlp_options *options, const struct sinks *sinks);
/* Sends what waits, gives up on that after two seconds, and frees the exporter. Accepts NULL. */
void exporter_stop(struct exporter *exporter);

/* These are for any thread, and never wait for the collector. */

/* Copies the span. */
void exporter_add(struct exporter *exporter, const Otlp__Span *span);
/* From now on, no span waits for others to join its batch. */
void exporter_hurry(struct exporter *exporter);
