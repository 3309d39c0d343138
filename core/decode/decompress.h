/* Undoes a Content-Encoding piece by piece: gzip, deflate, br, zstd, or a list of them. */
#pragma once

#include "core/base/account.h"
#include "core/decode/decompress_codec.h"

enum {
    DECOMPRESS_MAX_CODINGS = 3,
    /* Decoded bytes allowed on top of the ratio: small bodies compress absurdly well. */
    DECOMPRESS_FREE_BYTES = 4 * 1024 * 1024,
};

struct decompressor;

/* Receives decoded bytes, which die on return. Returning false drops the rest of the body. */
typedef bool decompress_sink(void *context, struct slice bytes);

/* `encoding` is the header's value, or absent. If it leaves nothing to undo, the result is
 * DECOMPRESS_OK and `*out` is NULL. `max_ratio` bounds decoded bytes per encoded byte. The
 * codecs' memory is charged to `account`, which is borrowed and may be NULL. */
enum decompress_status decompressor_new(struct slice encoding, size_t max_ratio,
                                        struct account *account, struct decompressor **out);

/* Hands `sink` all that `bytes` completes. After a failure only decompressor_free() may follow.
 * Bytes after the end of a gzip, deflate or br body are ignored, as browsers ignore them. */
enum decompress_status decompressor_feed(struct decompressor *decompressor, struct slice bytes,
                                         decompress_sink *sink, void *context);

/* Accepts NULL. */
void decompressor_free(struct decompressor *decompressor);
