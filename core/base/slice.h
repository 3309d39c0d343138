/* A borrowed run of bytes, passed by value. It is not NUL-terminated and may hold NUL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

/* `data` is NULL for "absent", which differs from "empty". */
struct slice {
    const char *data;
    size_t size;
};

#define SLICE(literal) ((struct slice){"" literal, sizeof(literal) - 1})
#define NO_SLICE ((struct slice){NULL, 0})
#define BYTES_OF(object) ((struct slice){(const char *)&(object), sizeof(object)})
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline struct slice slice_of(const char *text) {
    return text ? (struct slice){text, strlen(text)} : NO_SLICE;
}

static inline struct slice slice_between(const char *start, const char *end) {
    return (struct slice){start, (size_t)(end - start)};
}

/* `count` must not exceed the size. */
static inline struct slice slice_after(struct slice s, size_t count) {
    return count ? (struct slice){s.data + count, s.size - count} : s;
}

/* The first `count` bytes, or all if there are fewer. */
static inline struct slice slice_up_to(struct slice s, size_t count) {
    return (struct slice){s.data, s.size < count ? s.size : count};
}

/* For names and ids, which are short, words compared in place beat a call to memcmp(). */
static inline bool same_bytes(const char *a, const char *b, size_t size) {
    if (size >= 8) {
        for (size_t at = 0; at + 8 < size; at += 8) {
            if (memcmp(a + at, b + at, 8) != 0) {
                return false;
            }
        }
        return memcmp(a + size - 8, b + size - 8, 8) == 0;
    }
    if (size >= 4) {
        return memcmp(a, b, 4) == 0 && memcmp(a + size - 4, b + size - 4, 4) == 0;
    }
    return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
}

static inline bool slice_equal(struct slice a, struct slice b) {
    return a.size == b.size && same_bytes(a.data, b.data, a.size);
}

static inline bool slice_is(struct slice s, const char *text) {
    return s.data && slice_equal(s, slice_of(text));
}

/* The position of `s` among `names`, or `count` if it is none of them. */
static inline size_t slice_find(struct slice s, const char *const names[], size_t count) {
    size_t i = 0;
    while (i < count && !slice_is(s, names[i])) {
        i++;
    }
    return i;
}

static inline bool slice_is_nocase(struct slice s, const char *text) {
    return s.data && s.size == strlen(text) && strncasecmp(s.data, text, s.size) == 0;
}

static inline bool slice_starts_with(struct slice s, struct slice prefix) {
    return s.size >= prefix.size && slice_equal((struct slice){s.data, prefix.size}, prefix);
}

static inline bool slice_ends_with(struct slice s, struct slice suffix) {
    return s.size >= suffix.size && slice_equal(slice_after(s, s.size - suffix.size), suffix);
}

static inline bool slice_contains(struct slice s, struct slice part) {
    return s.size && memmem(s.data, s.size, part.data, part.size);
}

/* Where `byte` last occurs, or NULL. */
static inline const char *slice_find_last(struct slice s, char byte) {
    while (s.size && s.data[s.size - 1] != byte) {
        s.size--;
    }
    return s.size ? s.data + s.size - 1 : NULL;
}

/* Negative if it is no hexadecimal digit. */
static inline int hex_value(char c) {
    if (c >= '0' && c <= '9') {
        return c - '0';
    }
    int lower = c | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static inline struct slice slice_trim(struct slice s) {
    while (s.size && is_blank(s.data[0])) {
        s = slice_after(s, 1);
    }
    while (s.size && is_blank(s.data[s.size - 1])) {
        s.size--;
    }
    return s;
}

/* Returns what precedes the first `separator` and leaves what follows it in `rest`.
 * With no separator it returns everything, and `rest` becomes absent. */
static inline struct slice slice_split(struct slice *rest, char separator) {
    struct slice all = *rest;
    const char *at = all.size ? memchr(all.data, separator, all.size) : NULL;
    if (!at) {
        *rest = NO_SLICE;
        return all;
    }
    *rest = slice_between(at + 1, all.data + all.size);
    return slice_between(all.data, at);
}

static inline int64_t count_line_ends(struct slice text) {
    int64_t count = 0;
    while (slice_split(&text, '\n'), text.data) {
        count++;
    }
    return count;
}
