/* A keyed hash of text that leaves out its blanks, since agents trim and space what they store.
 * It is a polynomial, so it does not depend on how the text was cut, and parts can be compared. */
#pragma once

#include "core/base/slice.h"

/* Zeroed, it is that of no text. */
struct digest {
    uint64_t hash;
    uint64_t letters; /* the bytes that are not blank */
};

/* `base` is the key, from digest_base(). */
static inline struct digest digest_add(struct digest digest, uint64_t base, struct slice text) {
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        digest.hash = byte > ' ' ? digest.hash * base + byte : digest.hash;
        digest.letters += byte > ' ';
    }
    return digest;
}

static inline struct digest digest_of(uint64_t base, struct slice text) {
    return digest_add((struct digest){0}, base, text);
}

static inline bool digest_equal(struct digest a, struct digest b) {
    return a.hash == b.hash && a.letters == b.letters;
}

/* Numbers of this form have the longest period when they are multiplied by themselves. */
static inline uint64_t digest_base(uint64_t random) {
    return random << 3 | 5;
}

/* The digest of what was added to `start` to make `whole`. */
struct digest digest_after(struct digest start, struct digest whole, uint64_t base);
bool digest_begins(struct slice text, struct digest part, uint64_t base);
/* How many letters of the text come before the part, or -1 if it is not there. Takes one pass, and
 * leaves in `text` what follows the part. */
int64_t digest_find(struct slice *text, struct digest part, uint64_t base);
