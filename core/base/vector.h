/* The loops that every event's bytes pass through: sixteen bytes at a time where simd.h allows, and
 * a byte at a time elsewhere. Each search returns `end` if nothing stops it. */
#pragma once

#include "core/base/simd.h"
#include "core/base/slice.h"

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline const char *skip_ordinary_chars_portably(const char *at, const char *end) {
    while (at < end && (signed char)*at >= ' ' && *at != '"' && *at != '\\') {
        at++;
    }
    return at;
}

static inline const char *skip_digits_portably(const char *at, const char *end) {
    while (at < end && is_digit(*at)) {
        at++;
    }
    return at;
}

static inline const char *find_control_portably(const char *at, const char *end) {
    while (at < end && (unsigned char)*at >= ' ') {
        at++;
    }
    return at;
}

#if HAS_SIMD
static inline mark_bits special_chars(const char *at) {
    bytes_16 bytes = load_16(at);
    /* Signed, the bytes outside ASCII are below a space too. */
    return marks_of((bytes == '"') | (bytes == '\\') | ((signed_16)bytes < ' '));
}

static inline mark_bits controls(bytes_16 bytes) {
    return marks_of(at_most(bytes, ' ' - 1));
}
#endif

/* Skips ASCII that stands for itself in a JSON string. It may read back as far as `start`. */
static inline const char *skip_ordinary_chars(const char *start, const char *at, const char *end) {
#if HAS_SIMD
    for (; end - at >= 16; at += 16) {
        mark_bits found = special_chars(at);
        if (found) {
            return at + first_marked(found);
        }
    }
    if (end - start >= 16) {
        mark_bits found = marks_after(special_chars(end - 16), 16 - (end - at));
        return found ? at + first_marked(found) : end;
    }
#endif
    (void)start;
    return skip_ordinary_chars_portably(at, end);
}

static inline const char *skip_digits(const char *at, const char *end) {
#if HAS_SIMD
    for (; end - at >= 16; at += 16) {
        mark_bits others = marks_of(at_most(load_16(at) - '0', 9)) ^ ALL_MARKED;
        if (others) {
            return at + first_marked(others);
        }
    }
#endif
    return skip_digits_portably(at, end);
}

/* Finds the first byte below a space. */
static inline const char *find_control(const char *at, const char *end) {
#if HAS_SIMD
    while (end - at >= 32 && !controls(lower_of(load_16(at), load_16(at + 16)))) {
        at += 32;
    }
    for (; end - at >= 16; at += 16) {
        mark_bits found = controls(load_16(at));
        if (found) {
            return at + first_marked(found);
        }
    }
#endif
    return find_control_portably(at, end);
}

/* As same_bytes(), for runs of some dozens of bytes. */
static inline bool same_long_bytes(const char *a, const char *b, size_t size) {
#if HAS_SIMD
    if (size >= 16) {
        signed_16 same = load_16(a + size - 16) == load_16(b + size - 16);
        for (size_t at = 0; at + 16 < size; at += 16) {
            same &= load_16(a + at) == load_16(b + at);
        }
        return marks_of(same) == ALL_MARKED;
    }
#endif
    return same_bytes(a, b, size);
}
