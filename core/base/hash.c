#include "core/base/hash.h"

static inline uint64_t rotate(uint64_t word, int bits) {
    return word << bits | word >> (64 - bits);
}

static inline void mix(uint64_t v[4]) {
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotate(v[1], 13) ^ v[0];
    v[3] = rotate(v[3], 16) ^ v[2];
    v[0] = rotate(v[0], 32) + v[3];
    v[2] += v[1];
    v[1] = rotate(v[1], 17) ^ v[2];
    v[3] = rotate(v[3], 21) ^ v[0];
    v[2] = rotate(v[2], 32);
}

static inline void absorb(uint64_t v[4], uint64_t word) {
    v[3] ^= word;
    mix(v);
    v[0] ^= word;
}

fingerprint hash_bytes(const struct hash_key *key, uint64_t space, struct slice bytes) {
    uint64_t v[4] = {key->words[0] ^ 0x736f6d6570736575, key->words[1] ^ 0x646f72616e646f6d,
                     key->words[0] ^ 0x6c7967656e657261, key->words[1] ^ 0x7465646279746573};
    absorb(v, space);
    uint64_t last = (uint64_t)(bytes.size + sizeof space) << 56;
    for (; bytes.size >= sizeof last; bytes = slice_after(bytes, sizeof last)) {
        uint64_t word;
        memcpy(&word, bytes.data, sizeof word);
        absorb(v, word);
    }
    for (size_t i = 0; i < bytes.size; i++) {
        last |= (uint64_t)(unsigned char)bytes.data[i] << (8 * i);
    }
    absorb(v, last);
    v[2] ^= 0xff;
    mix(v);
    mix(v);
    mix(v);
    uint64_t hash = v[0] ^ v[1] ^ v[2] ^ v[3];
    return hash ? hash : 1;
}
