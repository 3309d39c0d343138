/* How far the reading of a target has come. */
#pragma once

#include <stdint.h>

struct progress {
    uint64_t events;
    uint64_t bytes;
    uint64_t total_bytes; /* 0 if unknown */
};
