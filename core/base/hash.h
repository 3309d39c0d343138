/* SipHash-1-3: without the key, a peer cannot choose ids that collide. */
#pragma once

#include "core/base/slice.h"

struct hash_key {
    uint64_t words[2];
};

/* A keyed hash that stands in for text where only equality matters. 0 means "absent". */
typedef uint64_t fingerprint;

/* Never 0. Equal bytes under different values of `space` give unrelated results. */
fingerprint hash_bytes(const struct hash_key *key, uint64_t space, struct slice bytes);
