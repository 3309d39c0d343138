#include "core/decode/decompress_codec.h"

#include <brotli/decode.h>
#include <limits.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    GZIP_FIRST_BYTE = 0x1f,
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
    RAW_WINDOW_BITS = -MAX_WBITS,
    ZSTD_HTTP_WINDOW_LOG = 23, /* RFC 9659 */
    INFLATER_BYTES = 40 * 1024,
    ZSTD_BYTES_BESIDE_WINDOW = 256 * 1024,
};

struct inflater {
    z_stream stream;
    bool inside_stream;
    bool finished_one;
};

static void *inflater_new(void) {
    struct inflater *inflater = calloc(1, sizeof *inflater);
    if (inflater && inflateInit(&inflater->stream) != Z_OK) {
        free(inflater);
        return NULL;
    }
    return inflater;
}

static size_t inflater_memory(const void *state, uint64_t decoded_bytes) {
    (void)state;
    (void)decoded_bytes;
    return INFLATER_BYTES;
}

static void inflater_free(void *state) {
    struct inflater *inflater = state;
    inflateEnd(&inflater->stream);
    free(inflater);
}

/* `window_bits` names the wrapper to expect, should a stream begin here. */
static enum decompress_status inflater_step(struct inflater *inflater, int window_bits,
                                            struct codec_io *io) {
    z_stream *stream = &inflater->stream;
    if (!inflater->inside_stream) {
        if (io->input.size == 0) {
            return DECOMPRESS_OK;
        }
        inflateReset2(stream, window_bits);
    }
    uInt offered = io->input.size < UINT_MAX ? (uInt)io->input.size : UINT_MAX;
    stream->next_in = (const Bytef *)io->input.data;
    stream->avail_in = offered;
    stream->next_out = io->output;
    stream->avail_out = (uInt)io->capacity;
    int result = inflate(stream, Z_SYNC_FLUSH);
    io->input = slice_after(io->input, offered - stream->avail_in);
    io->produced = io->capacity - stream->avail_out;
    inflater->inside_stream = result != Z_STREAM_END;
    inflater->finished_one |= result == Z_STREAM_END;
    if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR) {
        return DECOMPRESS_OK;
    }
    return result == Z_MEM_ERROR ? DECOMPRESS_NO_MEMORY : DECOMPRESS_CORRUPT;
}

static enum decompress_status gzip_step(void *state, struct codec_io *io) {
    struct inflater *inflater = state;
    bool between_members = inflater->finished_one && !inflater->inside_stream;
    if (between_members && io->input.size && io->input.data[0] != GZIP_FIRST_BYTE) {
        io->ended = true;
        return DECOMPRESS_OK;
    }
    return inflater_step(inflater, GZIP_WINDOW_BITS, io);
}

/* "deflate" means the zlib wrapper, but servers also send the raw form and browsers take both.
 * No compressor begins a raw stream with the four bits that name the method in the wrapper. */
static enum decompress_status deflate_step(void *state, struct codec_io *io) {
    struct inflater *inflater = state;
    bool wrapped = io->input.size && (io->input.data[0] & 0x0f) == Z_DEFLATED;
    enum decompress_status status =
        inflater_step(inflater, wrapped ? MAX_WBITS : RAW_WINDOW_BITS, io);
    io->ended = inflater->finished_one;
    return status;
}

/* The library cannot say how much memory it holds, so its allocations are counted. */
struct brotli {
    BrotliDecoderState *decoder;
    size_t bytes;
};

/* It precedes each block, because the library does not say how large a block is as it frees it. */
union block_head {
    size_t size;
    max_align_t alignment;
};

static void *brotli_allocate(void *state, size_t size) {
    union block_head *head = malloc(sizeof *head + size);
    if (!head) {
        return NULL;
    }
    head->size = size;
    ((struct brotli *)state)->bytes += size;
    return head + 1;
}

static void brotli_release(void *state, void *block) {
    if (block) {
        union block_head *head = (union block_head *)block - 1;
        ((struct brotli *)state)->bytes -= head->size;
        free(head);
    }
}

/* Without the large-window extension, which stays off, a window is at most 16 MiB. */
static void *brotli_new(void) {
    struct brotli *brotli = calloc(1, sizeof *brotli);
    if (brotli) {
        brotli->decoder = BrotliDecoderCreateInstance(brotli_allocate, brotli_release, brotli);
    }
    if (brotli && !brotli->decoder) {
        free(brotli);
        return NULL;
    }
    return brotli;
}

static size_t brotli_memory(const void *state, uint64_t decoded_bytes) {
    (void)decoded_bytes;
    return ((const struct brotli *)state)->bytes;
}

static void brotli_free(void *state) {
    BrotliDecoderDestroyInstance(((struct brotli *)state)->decoder);
    free(state);
}

static enum decompress_status brotli_step(void *state, struct codec_io *io) {
    BrotliDecoderState *decoder = ((struct brotli *)state)->decoder;
    const uint8_t *input = (const uint8_t *)io->input.data;
    size_t unread = io->input.size;
    uint8_t *output = io->output;
    size_t room = io->capacity;
    BrotliDecoderResult result =
        BrotliDecoderDecompressStream(decoder, &unread, &input, &room, &output, NULL);
    io->produced = io->capacity - room;
    if (result != BROTLI_DECODER_RESULT_ERROR) {
        io->input = slice_after(io->input, io->input.size - unread);
        io->ended = result == BROTLI_DECODER_RESULT_SUCCESS;
        return DECOMPRESS_OK;
    }
    BrotliDecoderErrorCode error = BrotliDecoderGetErrorCode(decoder);
    bool allocation_failed = error <= BROTLI_DECODER_ERROR_ALLOC_CONTEXT_MODES &&
                             error >= BROTLI_DECODER_ERROR_ALLOC_BLOCK_TYPE_TREES;
    return allocation_failed ? DECOMPRESS_NO_MEMORY : DECOMPRESS_CORRUPT;
}

struct zstd {
    ZSTD_DCtx *context;
    bool is_in_frame;
};

static void *zstd_new(void) {
    struct zstd *zstd = calloc(1, sizeof *zstd);
    ZSTD_DCtx *context = zstd ? ZSTD_createDCtx() : NULL;
    if (!context) {
        free(zstd);
        return NULL;
    }
    ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, ZSTD_HTTP_WINDOW_LOG);
    zstd->context = context;
    return zstd;
}

/* The window is allocated whole, but takes memory only as it fills. */
static size_t zstd_memory(const void *state, uint64_t decoded_bytes) {
    uint64_t touched = ZSTD_BYTES_BESIDE_WINDOW + decoded_bytes;
    size_t allocated = ZSTD_sizeof_DCtx(((const struct zstd *)state)->context);
    return touched < allocated ? (size_t)touched : allocated;
}

static void zstd_free(void *state) {
    ZSTD_freeDCtx(((struct zstd *)state)->context);
    free(state);
}

/* libzstd also reads the formats from before RFC 8878, with decoders that know no window limit. */
static bool begins_standard_frame(unsigned char byte) {
    return byte == (ZSTD_MAGICNUMBER & 0xFF) ||
           (byte & ZSTD_MAGIC_SKIPPABLE_MASK) == (ZSTD_MAGIC_SKIPPABLE_START & 0xFF);
}

static enum decompress_status zstd_step(void *state, struct codec_io *io) {
    struct zstd *zstd = state;
    if (!zstd->is_in_frame && io->input.size && !begins_standard_frame(io->input.data[0])) {
        return DECOMPRESS_CORRUPT;
    }
    ZSTD_inBuffer input = {io->input.data, io->input.size, 0};
    ZSTD_outBuffer output = {io->output, io->capacity, 0};
    size_t result = ZSTD_decompressStream(zstd->context, &output, &input);
    zstd->is_in_frame = result != 0 && (zstd->is_in_frame || input.pos > 0);
    io->input = slice_after(io->input, input.pos);
    io->produced = output.pos;
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        return DECOMPRESS_OK;
    case ZSTD_error_frameParameter_windowTooLarge:
        return DECOMPRESS_TOO_LARGE;
    case ZSTD_error_memory_allocation:
        return DECOMPRESS_NO_MEMORY;
    default:
        return DECOMPRESS_CORRUPT;
    }
}

static const struct codec CODECS[] = {
    {"gzip", inflater_new, gzip_step, inflater_memory, inflater_free},
    {"x-gzip", inflater_new, gzip_step, inflater_memory, inflater_free},
    {"deflate", inflater_new, deflate_step, inflater_memory, inflater_free},
    {"br", brotli_new, brotli_step, brotli_memory, brotli_free},
    {"zstd", zstd_new, zstd_step, zstd_memory, zstd_free},
};

const struct codec *codec_find(struct slice name) {
    for (size_t i = 0; i < COUNT_OF(CODECS); i++) {
        if (slice_is_nocase(name, CODECS[i].name)) {
            return &CODECS[i];
        }
    }
    return NULL;
}
