#pragma once

#include <agui/validate.h>

#define UUID_FORM "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx"

struct uuid {
    char text[sizeof UUID_FORM];
};

/* Some agents take nothing but a UUID for an id. A host without random bytes gets no further than
 * its configuration, so that is not reported here. */
static inline struct uuid uuid_random(const agui_host *host) {
    struct uuid uuid = {UUID_FORM};
    unsigned char bytes[sizeof uuid.text] = {0};
    host->random(host->user, bytes, sizeof bytes);
    for (size_t i = 0; i < sizeof bytes; i++) {
        if (uuid.text[i] == 'x') {
            uuid.text[i] = "0123456789abcdef"[bytes[i] % 16];
        }
    }
    return uuid;
}
