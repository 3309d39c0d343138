/* A DNS lookup cannot be cancelled: one whose request has ended keeps a thread and a descriptor
 * until the resolver gives up. So once many were abandoned, only one a second may begin, until the
 * agent's address is known again. */
#pragma once

#include "proxy/system/clock.h"

#include <stdbool.h>

enum { MAX_ABANDONED_LOOKUPS = 64 };

/* Of one loop and one agent. It starts zeroed. */
struct lookups {
    size_t abandoned; /* since the last answer */
    agui_time last_begun_at;
};

static inline bool lookups_try_begin(struct lookups *lookups, agui_time now) {
    if (lookups->abandoned >= MAX_ABANDONED_LOOKUPS && now - lookups->last_begun_at < SECOND) {
        return false;
    }
    lookups->last_begun_at = now;
    return true;
}

static inline void lookups_note_abandoned(struct lookups *lookups) {
    lookups->abandoned++;
}

static inline void lookups_note_answer(struct lookups *lookups) {
    lookups->abandoned = 0;
}
