/* Own time is time in which the proxy could not have read from the agent: it had paused for a slow
 * client, or its loop stalled. It must not count as a silence of the agent's. */
#pragma once

#include "proxy/system/clock.h"

/* A stall can begin anywhere between two beats, so all the time since the last one counts. One that
 * is too short to be noticed must be too short to make a paced stream look like a burst, which may
 * take as little as 100 ms. */
enum { BEAT_INTERVAL = 20 * MILLISECOND, STALL_THRESHOLD = 50 * MILLISECOND };

/* One for each loop. */
struct stall_clock {
    agui_time beat_at;
    agui_time stalled; /* in all, so far */
};

/* One for each exchange. */
struct proxy_delay {
    agui_time stalled; /* the loop's total when this account was last settled */
    agui_time settled_at;
    bool paused; /* settle before changing it */
};

static inline void stall_clock_check(struct stall_clock *clock, agui_time now) {
    if (now - clock->beat_at > STALL_THRESHOLD) {
        clock->stalled += now - clock->beat_at;
        clock->beat_at = now;
    }
}

/* The loop is turning. Call it every BEAT_INTERVAL while any exchange is open. */
static inline void stall_clock_beat(struct stall_clock *clock, agui_time now) {
    stall_clock_check(clock, now);
    clock->beat_at = now;
}

/* Returns the own time since the last call. A stall during a pause counts once. For a read, take
 * `now` after it. */
static inline agui_time proxy_delay_settle(struct proxy_delay *account, struct stall_clock *clock,
                                           agui_time now) {
    stall_clock_check(clock, now);
    agui_time elapsed = now - account->settled_at;
    agui_time stalled = clock->stalled - account->stalled;
    account->stalled = clock->stalled;
    account->settled_at = now;
    return account->paused || stalled > elapsed ? elapsed : stalled;
}
