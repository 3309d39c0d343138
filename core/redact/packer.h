/* Applies a Content-Encoding piece by piece, so that each piece decodes as soon as it arrives. */
#pragma once

#include "core/base/buffer.h"
#include "core/decode/decompress.h"

#include <zlib.h>

struct packer_layer {
    const struct block_format *format; /* NULL if it is zlib's */
    z_stream zlib;
};

/* Zeroed, it copies. From packer_init() to packer_fini() it must not move. */
struct packer {
    struct packer_layer layers[DECOMPRESS_MAX_CODINGS];
    size_t layer_count;
    bool has_begun;
};

/* `encoding` is a value that decompressor_new() has accepted. False when out of memory. Call
 * packer_fini() either way. */
bool packer_init(struct packer *packer, struct slice encoding);
void packer_fini(struct packer *packer);

/* With any coding, even an empty piece appends something. A failure shows in `out->status`. */
void packer_write(struct packer *packer, struct slice piece, bool is_last, struct buffer *out);
