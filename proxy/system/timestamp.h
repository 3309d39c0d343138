#pragma once

#include <stdint.h>

struct timestamp {
    char text[40];
};

/* In UTC, such as 2026-01-31T09:30:00.250Z. */
struct timestamp timestamp_of(int64_t unix_ms);
