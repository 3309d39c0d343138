#include "proxy/cmd/common/local_origin.h"

#include <stdio.h>
#include <string.h>

void local_origin(char origin[LOCAL_ORIGIN_BYTES], const char *host, uint16_t port) {
    /* IPv6's wildcard takes IPv4 too, and many containers have no ::1. */
    if (!*host || strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0) {
        host = "127.0.0.1";
    }
    snprintf(origin, LOCAL_ORIGIN_BYTES, strchr(host, ':') ? "http://[%s]:%u" : "http://%s:%u",
             host, port);
}
