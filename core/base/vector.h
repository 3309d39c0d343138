/* The loops that every event's bytes pass through: sixteen bytes at a time with SSE2, and a byte at
 * a time elsewhere. Each search returns `end` if nothing stops it. */
#pragma once

#include "core/base/slice.h"

#if defined(__SSE2__)
#include <emmintrin.h>

static inline __m128i load_16(const char *bytes) {
    return _mm_loadu_si128((const __m128i *)bytes);
}

static inline unsigned bits_of(__m128i marks) {
    return (unsigned)_mm_movemask_epi8(marks);
}

/* A bit for each byte that is at most `highest`, unsigned. */
static inline unsigned bits_up_to(__m128i bytes, char highest) {
    return bits_of(_mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(highest)), bytes));
}

static inline unsigned special_char_bits(const char *at) {
    __m128i bytes = load_16(at);
    __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                 _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
    /* The comparison is signed, so it also catches every byte outside ASCII. */
    return bits_of(_mm_or_si128(marks, _mm_cmplt_epi8(bytes, _mm_set1_epi8(' '))));
}
#endif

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

/* Skips ASCII that stands for itself in a JSON string. It may read back as far as `start`. */
static inline const char *skip_ordinary_chars(const char *start, const char *at, const char *end) {
#if defined(__SSE2__)
    for (; end - at >= 16; at += 16) {
        unsigned bits = special_char_bits(at);
        if (bits) {
            return at + __builtin_ctz(bits);
        }
    }
    if (end - start >= 16) {
        unsigned bits = special_char_bits(end - 16) >> (16 - (end - at));
        return bits ? at + __builtin_ctz(bits) : end;
    }
#endif
    (void)start;
    return skip_ordinary_chars_portably(at, end);
}

static inline const char *skip_digits(const char *at, const char *end) {
#if defined(__SSE2__)
    for (; end - at >= 16; at += 16) {
        unsigned others = bits_up_to(_mm_sub_epi8(load_16(at), _mm_set1_epi8('0')), 9) ^ 0xFFFF;
        if (others) {
            return at + __builtin_ctz(others);
        }
    }
#endif
    return skip_digits_portably(at, end);
}

/* Finds the first byte below a space. */
static inline const char *find_control(const char *at, const char *end) {
#if defined(__SSE2__)
    while (end - at >= 32 && !bits_up_to(_mm_min_epu8(load_16(at), load_16(at + 16)), ' ' - 1)) {
        at += 32;
    }
    for (; end - at >= 16; at += 16) {
        unsigned bits = bits_up_to(load_16(at), ' ' - 1);
        if (bits) {
            return at + __builtin_ctz(bits);
        }
    }
#endif
    return find_control_portably(at, end);
}

/* As same_bytes(), for runs of some dozens of bytes. */
static inline bool same_long_bytes(const char *a, const char *b, size_t size) {
#if defined(__SSE2__)
    if (size >= 16) {
        __m128i same = _mm_cmpeq_epi8(load_16(a + size - 16), load_16(b + size - 16));
        for (size_t at = 0; at + 16 < size; at += 16) {
            same = _mm_and_si128(same, _mm_cmpeq_epi8(load_16(a + at), load_16(b + at)));
        }
        return bits_of(same) == 0xFFFF;
    }
#endif
    return same_bytes(a, b, size);
}
