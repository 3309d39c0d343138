/* Gives a recorded response the ids of the request that it now answers. */
#pragma once

#include "proxy/cmd/mock/threads.h"

/* Fills the empty `script`. A failure shows in `script->has_failed`. */
void script_with_live_ids(struct script *script, const struct saved_exchange *recorded,
                          const struct question *live, const struct thread_runs *earlier);
