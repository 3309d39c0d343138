/* Whole numbers as text. Every exchange has dozens written, and snprintf() would take ten times as
 * long. */
#pragma once

#include "core/base/slice.h"

enum { DECIMAL_BYTES = 20 };

/* The result is at the end of `room`. */
static inline struct slice decimal_of(int64_t number, char room[DECIMAL_BYTES]) {
    char *start = room + DECIMAL_BYTES;
    uint64_t left = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        *--start = (char)('0' + left % 10);
    } while (left /= 10);
    if (number < 0) {
        *--start = '-';
    }
    return slice_between(start, room + DECIMAL_BYTES);
}
