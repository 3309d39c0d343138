/* One loop's side of the listening port: it accepts connections and starts their exchanges. */
#pragma once

#include "proxy/relay/admission.h"
#include "proxy/relay/exchange.h"

/* Connections past the limit whose request is read before its 503, so that the answer is sure to
 * arrive. Further ones get the 503 as soon as they connect. */
enum { OVER_LIMIT_CONNECTIONS = 32 };

struct front {
    struct exchanges *exchanges;
    struct admission admission;
    uv_poll_t listener;
    bool has_listener;
};

/* How many connections fit in `descriptors` with this many workers, beside those `used_elsewhere`.
 */
size_t relay_connections_that_fit(size_t descriptors, size_t used_elsewhere, size_t workers);

/* Borrows `exchanges`. Call front_close() whatever the result. */
bool front_init(struct front *front, uv_loop_t *loop, struct exchanges *exchanges);
void front_stop_accepting(struct front *front);
/* No client may be left. The loop must run once more to let go of the handles. */
void front_close(struct front *front);

/* Times clients out, and accepts again after a lack of descriptors. */
void front_tick(struct front *front, agui_time now);
