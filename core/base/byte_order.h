/* Unsigned numbers of `size` bytes, at most 8, in the byte order of a format. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t read_little_endian(const char *bytes, size_t size) {
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++) {
        number |= (uint64_t)(unsigned char)bytes[i] << (8 * i);
    }
    return number;
}

static inline uint64_t read_big_endian(const char *bytes, size_t size) {
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++) {
        number = number << 8 | (unsigned char)bytes[i];
    }
    return number;
}

static inline void write_little_endian(uint64_t number, char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (char)(number >> (8 * i));
    }
}

static inline void write_big_endian(uint64_t number, char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        bytes[size - 1 - i] = (char)(number >> (8 * i));
    }
}
