#include "proxy/record/timeline.h"

#include <stdlib.h>
#include <string.h>

/* A gap is a pause if it is this many times the pace so far. */
enum { PAUSE_FACTOR = 4 };

const struct band *timeline_last_band(const struct timeline *timeline) {
    size_t count = timeline->band_count;
    return count ? &timeline->bands[count - 1] : NULL;
}

static bool is_pause(const struct timeline *timeline, const struct band *band, agui_time gap) {
    if (gap < SHORTEST_PAUSE) {
        return false;
    }
    agui_time gaps = (agui_time)(timeline->events - band->first_index) - 1;
    agui_time pace =
        gaps > 0 ? (timeline->last_at - band->first_at) / gaps : band->first_at - band->previous_at;
    return gap > PAUSE_FACTOR * pace;
}

bool timeline_needs_band(const struct timeline *timeline, size_t type, agui_time at) {
    const struct band *band = timeline_last_band(timeline);
    if (!band) {
        return timeline->events == 0;
    }
    return band->type != BAND_MIXED && (band->type != type || timeline->ends_band ||
                                        is_pause(timeline, band, at - timeline->last_at));
}

bool timeline_needs_room(const struct timeline *timeline) {
    return timeline->band_count + 1 >= timeline->capacity;
}

void timeline_add_band(struct timeline *timeline, struct band band) {
    uint16_t count = timeline->band_count;
    if (count == timeline->capacity) {
        return;
    }
    if (timeline_needs_room(timeline)) {
        band.type = BAND_MIXED;
    }
    timeline->bands[count] = band;
    timeline->ends_band = false;
    atomic_store_explicit(&timeline->band_count, count + 1, memory_order_release);
}

struct timeline_copy timeline_copy(const struct timeline *timeline) {
    /* In this order: the writer adds a band before it counts the band's first event. */
    struct timeline_copy copy = {.events = timeline->events};
    copy.last_at = timeline->last_at;
    size_t count = timeline->band_count;
    while (count && timeline->bands[count - 1].first_index >= copy.events) {
        copy.last_at = timeline->bands[--count].previous_at;
    }
    copy.bands = count ? malloc(count * sizeof *copy.bands) : NULL;
    if (copy.bands) {
        memcpy(copy.bands, timeline->bands, count * sizeof *copy.bands);
        copy.band_count = count;
    }
    return copy;
}
