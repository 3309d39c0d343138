/* What all workers share. It outlives them, and only `connections` changes while they run. */
#pragma once

#include "config/settings.h"
#include "proxy/observe/observer.h"

#include <stdatomic.h>

struct relay {
    const struct settings *settings;
    struct observatory observatory;
    int listener;
    size_t max_connections;
    atomic_size_t connections;
};
