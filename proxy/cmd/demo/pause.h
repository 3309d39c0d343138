/* A sleep that the end of the demo cuts short. */
#pragma once

#include <poll.h>
#include <stdbool.h>

/* `stop_fd` becomes readable, for good, when the demo ends. The result is then false. */
static inline bool demo_pause(int stop_fd, int pause_ms) {
    struct pollfd stop = {.fd = stop_fd, .events = POLLIN};
    return poll(&stop, 1, pause_ms) <= 0;
}
