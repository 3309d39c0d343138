/* Picks the exchange that fits a request best, as docs/mock.md describes. */
#pragma once

#include "proxy/cmd/mock/collection.h"

/* From worst to best. */
enum fit { FIT_NONE, FIT_ALL_PLAYED, FIT_NEXT_IN_ORDER, FIT_LAST_MESSAGE, FIT_CONVERSATION };

struct match {
    enum fit fit;
    const struct saved_exchange *recorded; /* NULL below FIT_NEXT_IN_ORDER */
};

/* Both are in the collection, or NULL. */
struct progress_so_far {
    const struct saved_exchange
        *on_thread; /* the last that answered a run of the request's thread */
    const struct saved_exchange *last_opening; /* the last that answered any thread's first run */
};

struct match match_find(const struct collection *collection, const struct question *live,
                        struct progress_so_far played);
