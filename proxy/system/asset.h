/* A file that cmake/Embed.cmake has put into the program. A table of them ends with no name. */
#pragma once

#include <stddef.h>

struct asset {
    const char *name;
    const unsigned char *bytes;
    size_t size;
};
