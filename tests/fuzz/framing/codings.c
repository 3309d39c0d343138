/* Decompression whole against split, and against what the libraries' encoders were given. */
#include "core/decode/decompress.h"
#include "framing/parts.h"

#include <brotli/encode.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

enum { MAX_RATIO = 10, ENCODER_SLACK_BYTES = 1024, GZIP_WRAPPER = 16 };

static bool keep(void *decoded, struct slice bytes) {
    return buffer_append(decoded, bytes);
}

static enum decompress_status decode(struct slice coding, struct slice body, struct cutter cutter,
                                     struct buffer *decoded) {
    size_t allowed = DECOMPRESS_FREE_BYTES + MAX_RATIO * body.size;
    struct decompressor *decompressor = NULL;
    enum decompress_status status = decompressor_new(coding, MAX_RATIO, NULL, &decompressor);
    while (decompressor && status == DECOMPRESS_OK && body.size) {
        struct slice piece = cutter_take(&cutter, &body);
        status = decompressor_feed(decompressor, piece, keep, decoded);
        copy_free(piece);
    }
    decompressor_free(decompressor);
    REQUIRE(decoded->size <= allowed);
    return status;
}

void fuzz_decompression(struct slice input, struct cutter cutter) {
    struct slice coding = take_part(&input);
    struct buffer whole = buffer_with_limit(SIZE_MAX);
    struct buffer split = whole;
    enum decompress_status of_whole = decode(coding, input, (struct cutter){0}, &whole);
    enum decompress_status of_split = decode(coding, input, cutter, &split);
    /* How much a library gives out before it fails depends on the reads. */
    if (of_whole != DECOMPRESS_OK || of_split != DECOMPRESS_OK) {
        whole.size = split.size = whole.size < split.size ? whole.size : split.size;
    }
    require_same(buffer_slice(&whole), buffer_slice(&split));
    buffer_fini(&whole);
    buffer_fini(&split);
}

/* Each encoder returns the size that it wrote. */

static size_t encode_zlib(struct slice plain, int window_bits, uint8_t *out, size_t capacity) {
    z_stream stream = {.next_in = (Bytef *)plain.data, .avail_in = (uInt)plain.size};
    stream.next_out = out;
    stream.avail_out = (uInt)capacity;
    REQUIRE(deflateInit2(&stream, 1, Z_DEFLATED, window_bits, 1, Z_DEFAULT_STRATEGY) == Z_OK);
    REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END && deflateEnd(&stream) == Z_OK);
    return stream.total_out;
}

static size_t encode_brotli(struct slice plain, int window_bits, uint8_t *out, size_t capacity) {
    REQUIRE(BrotliEncoderCompress(1, window_bits, BROTLI_MODE_GENERIC, plain.size,
                                  (const uint8_t *)plain.data, &capacity, out));
    return capacity;
}

static size_t encode_zstd(struct slice plain, int level, uint8_t *out, size_t capacity) {
    size_t size = ZSTD_compress(out, capacity, plain.data, plain.size, level);
    REQUIRE(!ZSTD_isError(size));
    return size;
}

void fuzz_compression_round_trip(struct slice input, struct cutter cutter) {
    static const struct {
        const char *coding;
        size_t (*encode)(struct slice plain, int parameter, uint8_t *out, size_t capacity);
        int parameter;
    } encoders[] = {
        {"gzip", encode_zlib, MAX_WBITS + GZIP_WRAPPER},
        {"deflate", encode_zlib, MAX_WBITS},
        {"deflate", encode_zlib, -MAX_WBITS},
        {"br", encode_brotli, 16},
        {"zstd", encode_zstd, 1},
    };
    size_t choice = take_byte(&input) % COUNT_OF(encoders);
    size_t capacity = 2 * input.size + ENCODER_SLACK_BYTES;
    uint8_t *encoded = malloc(capacity);
    REQUIRE(encoded);
    size_t size = encoders[choice].encode(input, encoders[choice].parameter, encoded, capacity);
    struct buffer decoded = buffer_with_limit(SIZE_MAX);
    REQUIRE(decode(slice_of(encoders[choice].coding), (struct slice){(char *)encoded, size}, cutter,
                   &decoded) == DECOMPRESS_OK);
    require_same(input, buffer_slice(&decoded));
    buffer_fini(&decoded);
    free(encoded);
}
