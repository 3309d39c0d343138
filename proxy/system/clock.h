/* The two clocks, in the core's unit. */
#pragma once

#include "core/base/time_units.h"

#include <agui/validate.h>
#include <time.h>

static inline agui_time clock_read(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (agui_time)now.tv_sec * SECOND + now.tv_nsec / 1000;
}

static inline agui_time clock_now(void) {
    return clock_read(CLOCK_MONOTONIC);
}

static inline int64_t clock_unix_ms(void) {
    return clock_read(CLOCK_REALTIME) / MILLISECOND;
}
