#pragma once

#include <stdbool.h>
#include <sys/random.h>
#include <unistd.h>

/* Up to 256 bytes. */
static inline bool random_fill(void *bytes, size_t size) {
    return getentropy(bytes, size) == 0;
}
