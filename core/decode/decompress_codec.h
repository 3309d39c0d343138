/* One interface to zlib, brotli and zstd. */
#pragma once

#include "core/base/slice.h"

enum decompress_status {
    DECOMPRESS_OK,
    DECOMPRESS_UNSUPPORTED, /* an unknown coding, or too many */
    DECOMPRESS_CORRUPT,
    DECOMPRESS_TOO_LARGE, /* past the ratio, or a zstd window over the 8 MiB that HTTP allows */
    DECOMPRESS_NO_MEMORY,
};

/* A step advances `input` past what it consumed and sets `produced`, even when it fails. */
struct codec_io {
    struct slice input;
    unsigned char *output;
    size_t capacity;
    size_t produced;
    bool ended; /* the body is complete: no step may follow */
};

struct codec {
    const char *name;
    void *(*new_state)(void); /* NULL without memory */
    enum decompress_status (*step)(void *state, struct codec_io *io);
    size_t (*memory)(const void *state, uint64_t decoded_bytes); /* an estimate */
    void (*free_state)(void *state);
};

/* NULL for a coding that we cannot undo. */
const struct codec *codec_find(struct slice name);
