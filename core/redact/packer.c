#include "core/redact/packer.h"

#include "core/base/byte_order.h"

enum { GZIP_WINDOW_BITS = MAX_WBITS + 16, MEMORY_LEVEL = 8, ZLIB_STEP_BYTES = 16 * 1024 };
enum { BLOCK_HEAD_BYTES = 3, BLOCK_SIZE_SHIFT = 3, MOST_BLOCK_BYTES = 64 * 1024 };

/* Brotli and zstd are written as stored blocks. Their encoders give nothing for an empty piece, and
 * would pack a blotted text so well that it passed the limit on expansion. */
struct block_format {
    struct slice opening;
    struct slice empty_block;
    struct slice closing;
    uint32_t least_size; /* a block's head has its size less this */
    uint32_t head_flags;
};

#define BYTES(literal)                                                                             \
    { literal, sizeof(literal) - 1 }

/* RFC 7932, section 9, and RFC 8878, section 3.1.1. */
static const struct block_format brotli = {BYTES("\x0C"), BYTES("\x06"), BYTES("\x03"), 1, 1 << 19};
static const struct block_format zstd = {BYTES("\x28\xB5\x2F\xFD\0\x38"), BYTES("\0\0\0"),
                                         BYTES("\1\0\0"), 0, 0};

bool packer_init(struct packer *packer, struct slice encoding) {
    *packer = (struct packer){0};
    while (encoding.data) {
        struct slice coding = slice_trim(slice_split(&encoding, ','));
        if (!codec_find(coding)) {
            continue;
        }
        struct packer_layer *layer = &packer->layers[packer->layer_count++];
        layer->format = slice_is_nocase(coding, "br")     ? &brotli
                        : slice_is_nocase(coding, "zstd") ? &zstd
                                                          : NULL;
        int window_bits = slice_is_nocase(coding, "deflate") ? MAX_WBITS : GZIP_WINDOW_BITS;
        if (!layer->format && deflateInit2(&layer->zlib, Z_BEST_SPEED, Z_DEFLATED, window_bits,
                                           MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
            return false;
        }
    }
    return true;
}

void packer_fini(struct packer *packer) {
    for (size_t i = 0; i < packer->layer_count; i++) {
        deflateEnd(&packer->layers[i].zlib);
    }
}

static void write_by_zlib(z_stream *zlib, struct slice piece, bool is_last, struct buffer *out) {
    size_t size_before = out->size;
    zlib->next_in = (Bytef *)piece.data;
    zlib->avail_in = (uInt)piece.size;
    for (bool has_more = true; has_more && buffer_reserve(out, ZLIB_STEP_BYTES);) {
        zlib->next_out = (Bytef *)out->data + out->size;
        zlib->avail_out = ZLIB_STEP_BYTES;
        deflate(zlib, is_last ? Z_FINISH : Z_SYNC_FLUSH);
        out->size += ZLIB_STEP_BYTES - zlib->avail_out;
        has_more = zlib->avail_out == 0;
    }
    /* zlib does not flush twice, but a read that decodes to nothing still ends a silence. */
    if (out->size == size_before) {
        buffer_append(out, SLICE("\0\0\0\xFF\xFF"));
    }
}

static void write_blocks(const struct block_format *format, struct slice piece, bool is_first,
                         bool is_last, struct buffer *out) {
    buffer_append(out, is_first ? format->opening : NO_SLICE);
    buffer_append(out, piece.size ? NO_SLICE : format->empty_block);
    while (piece.size) {
        struct slice block = slice_up_to(piece, MOST_BLOCK_BYTES);
        uint32_t bits =
            ((uint32_t)block.size - format->least_size) << BLOCK_SIZE_SHIFT | format->head_flags;
        char head[BLOCK_HEAD_BYTES];
        write_little_endian(bits, head, sizeof head);
        buffer_append(out, BYTES_OF(head));
        buffer_append(out, block);
        piece = slice_after(piece, block.size);
    }
    buffer_append(out, is_last ? format->closing : NO_SLICE);
}

void packer_write(struct packer *packer, struct slice piece, bool is_last, struct buffer *out) {
    struct buffer inner = buffer_with_limit(UINT32_MAX);
    for (size_t i = 0; i < packer->layer_count && !inner.status; i++) {
        struct packer_layer *layer = &packer->layers[i];
        struct buffer outer = buffer_with_limit(UINT32_MAX);
        if (layer->format) {
            write_blocks(layer->format, piece, !packer->has_begun, is_last, &outer);
        } else {
            write_by_zlib(&layer->zlib, piece, is_last, &outer);
        }
        buffer_fini(&inner);
        inner = outer;
        piece = buffer_slice(&inner);
    }
    packer->has_begun = true;
    out->status = out->status ? out->status : inner.status;
    buffer_append(out, piece);
    buffer_fini(&inner);
}
