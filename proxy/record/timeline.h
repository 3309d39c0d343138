/* When an exchange's events came, as bands: runs of one type at a steady pace.
 *
 * One thread writes it, with no lock. A band never changes once it is counted, so a reader needs
 * only to keep `bands` from moving. */
#pragma once

#include "proxy/system/clock.h"

#include <stdatomic.h>

enum {
    BAND_MIXED = 0xFF, /* the type of a last band that takes all for which there was no room */
    BAND_NO_TYPE = 0xFE,
    SHORTEST_PAUSE = 250 * MILLISECOND, /* a shorter gap never ends a band */
};

struct band {
    agui_time first_at;
    agui_time previous_at; /* of the event before, which ends the band before */
    uint64_t first_index : 56;
    uint64_t type : 8;
};

struct timeline {
    _Atomic uint64_t events;
    _Atomic agui_time last_at;
    agui_time previous_at;
    uint8_t steady_type; /* events of this type need only be counted */
    bool ends_band;      /* the next event begins a band, whatever its type */
    uint16_t capacity;
    _Atomic uint16_t band_count;
    struct band *bands;
};

/* What a reader gets. It frees `bands`. */
struct timeline_copy {
    uint64_t events;
    agui_time last_at;
    size_t band_count;
    struct band *bands;
};

static inline bool timeline_band_goes_on(const struct timeline *timeline, size_t type,
                                         agui_time at) {
    return type == timeline->steady_type &&
           at - atomic_load_explicit(&timeline->last_at, memory_order_relaxed) < SHORTEST_PAUSE;
}

static inline void timeline_count(struct timeline *timeline, agui_time at) {
    uint64_t events = atomic_load_explicit(&timeline->events, memory_order_relaxed);
    timeline->previous_at = atomic_load_explicit(&timeline->last_at, memory_order_relaxed);
    atomic_store_explicit(&timeline->last_at, at, memory_order_relaxed);
    atomic_store_explicit(&timeline->events, events + 1, memory_order_release);
}

/* NULL before the first. */
const struct band *timeline_last_band(const struct timeline *timeline);
/* Whether the next event belongs in a band of its own. */
bool timeline_needs_band(const struct timeline *timeline, size_t type, agui_time at);
/* Whether one more band would be the last that fits, and so be a mixed one. */
bool timeline_needs_room(const struct timeline *timeline);
/* Does nothing if there is no room at all. */
void timeline_add_band(struct timeline *timeline, struct band band);

/* Has no bands when out of memory. */
struct timeline_copy timeline_copy(const struct timeline *timeline);
