/* What all workers share. It outlives them, and only `connections` changes while they run. */
#pragma once

#include "config/settings.h"
#include "proxy/observe/context.h"

#include <stdatomic.h>

struct relay {
    const struct settings *settings;
    struct observer_context observers;
    int listener;
    size_t max_connections;
    atomic_size_t connections;
};
