#pragma once

#include <stdint.h>

enum { LOCAL_ORIGIN_BYTES = 288 };

/* Writes the URL at which this machine reaches a listening address. */
void local_origin(char origin[LOCAL_ORIGIN_BYTES], const char *host, uint16_t port);
