/* The files of page/, which cmake/Embed.cmake puts into the program. */
#pragma once

#include <stddef.h>

struct asset {
    const char *name;
    const unsigned char *bytes;
    size_t size;
};

/* The last has no name. */
extern const struct asset live_assets[];
