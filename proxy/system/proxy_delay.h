/* Proxy delay is time in which the proxy could not have read from the agent: it had paused for a
 * slow client, or its loop stalled. It must not count as a silence of the agent's. */
#pragma once

#include "proxy/system/clock.h"

/* A timer beats while the loop runs, and a long gap between two beats is a stall. All of the gap
 * counts, since the stall may have begun anywhere in it. The threshold is below 100 ms, because an
 * unnoticed stall of that length could make a paced stream look like a burst. */
enum { BEAT_INTERVAL = 20 * MILLISECOND, STALL_THRESHOLD = 50 * MILLISECOND };

/* One for each loop. */
struct stall_clock {
    agui_time beat_at;
    agui_time stalled; /* in all, so far */
};

/* One for each exchange. */
struct proxy_delay {
    agui_time stalled; /* the loop's total at the last proxy_delay_settle() */
    agui_time settled_at;
    bool paused; /* the agent is not being read; settle before changing this */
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

/* Returns the delay since the last call. A stall during a pause counts once. When timing a read,
 * take `now` after it. */
static inline agui_time proxy_delay_settle(struct proxy_delay *delay, struct stall_clock *clock,
                                           agui_time now) {
    stall_clock_check(clock, now);
    agui_time elapsed = now - delay->settled_at;
    agui_time stalled = clock->stalled - delay->stalled;
    delay->stalled = clock->stalled;
    delay->settled_at = now;
    return delay->paused || stalled > elapsed ? elapsed : stalled;
}
