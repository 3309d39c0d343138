#pragma once

#include <stdlib.h>
#include <string.h>

#define UUID_FORM "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx"

struct uuid {
    char text[sizeof UUID_FORM];
};

/* Some agents take nothing but a UUID for an id. */
static inline struct uuid uuid_random(void) {
    struct uuid uuid = {UUID_FORM};
    for (char *digit = uuid.text; (digit = strchr(digit, 'x'));) {
        *digit = "0123456789abcdef"[arc4random_uniform(16)];
    }
    return uuid;
}
