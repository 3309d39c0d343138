/* In place of wasi-libc's, which takes four bytes at a time to find the end of each event. */
#include "core/base/simd.h"

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
void *memchr(const void *bytes, int wanted, size_t size) {
    const char *at = bytes;
    for (; size >= sizeof(bytes_16); at += sizeof(bytes_16), size -= sizeof(bytes_16)) {
        mark_bits marks = marks_of(load_16(at) == (unsigned char)wanted);
        if (marks) {
            return (void *)(at + first_marked(marks));
        }
    }
    for (; size; at++, size--) {
        if (*at == (char)wanted) {
            return (void *)at;
        }
    }
    return NULL;
}
