/* Sixteen bytes at a time, with SSE2, NEON or WebAssembly's SIMD128, if HAS_SIMD.
 *
 * The compiler's own vectors give the operators. A comparison yields a signed_16, with all bits set
 * in each byte for which it holds. Each instruction set adds only what has no operator:
 *
 *   marks_of(comparison)  BITS_PER_MARK bits for each byte, the first byte's lowest
 *   lower_of(a, b)        the lower byte of each pair */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef unsigned char bytes_16 __attribute__((vector_size(16)));
typedef signed char signed_16 __attribute__((vector_size(16)));

#if defined(__SSE2__)
#include <emmintrin.h>

#define HAS_SIMD 1
#define BITS_PER_MARK 1
typedef uint32_t mark_bits;

static inline mark_bits marks_of(signed_16 comparison) {
    return (mark_bits)_mm_movemask_epi8((__m128i)comparison);
}

static inline bytes_16 lower_of(bytes_16 a, bytes_16 b) {
    return (bytes_16)_mm_min_epu8((__m128i)a, (__m128i)b);
}

#elif defined(__ARM_NEON) && defined(__AARCH64EL__)
#include <arm_neon.h>

#define HAS_SIMD 1
#define BITS_PER_MARK 4
typedef uint64_t mark_bits;

/* NEON cannot gather one bit of each byte, but a narrowing shift keeps half of each. */
static inline mark_bits marks_of(signed_16 comparison) {
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16((uint16x8_t)comparison, 4)), 0);
}

static inline bytes_16 lower_of(bytes_16 a, bytes_16 b) {
    return (bytes_16)vminq_u8((uint8x16_t)a, (uint8x16_t)b);
}

#elif defined(__wasm_simd128__)
#include <wasm_simd128.h>

#define HAS_SIMD 1
#define BITS_PER_MARK 1
typedef uint32_t mark_bits;

static inline mark_bits marks_of(signed_16 comparison) {
    return (mark_bits)wasm_i8x16_bitmask((v128_t)comparison);
}

static inline bytes_16 lower_of(bytes_16 a, bytes_16 b) {
    return (bytes_16)wasm_u8x16_min((v128_t)a, (v128_t)b);
}

#else
#define HAS_SIMD 0
#endif

#if HAS_SIMD
#define ALL_MARKED ((mark_bits)(UINT64_MAX >> (64 - 16 * BITS_PER_MARK)))

static inline bytes_16 load_16(const char *at) {
    bytes_16 bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* SSE2 has no unsigned `<=`, and this is its shortest way there. */
static inline signed_16 at_most(bytes_16 bytes, unsigned char highest) {
    return lower_of(bytes, (bytes_16){0} + highest) == bytes;
}

/* The position of the first marked byte. There must be one. */
static inline int first_marked(mark_bits marks) {
    return (BITS_PER_MARK == 1 ? __builtin_ctz((unsigned)marks) : __builtin_ctzll(marks)) /
           BITS_PER_MARK;
}

/* Drops the marks of the first `count` bytes, which may be all sixteen. */
static inline mark_bits marks_after(mark_bits marks, ptrdiff_t count) {
    /* A shift by the whole width is undefined. */
    return BITS_PER_MARK > 1 && count == 16 ? 0 : marks >> (count * BITS_PER_MARK);
}
#endif
