#include "core/base/buffer.h"
#include "core/decode/decompress.h"
#include "support/suite.h"

#include <brotli/encode.h>
#include <stdint.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { ROOMY = 64 * 1024 * 1024, RATIO = 100, SLACK_BYTES = 1024 };

#define EVENT "data: {\"type\":\"TEXT_MESSAGE_CONTENT\",\"messageId\":\"m\",\"delta\":\"hi\"}\n\n"

enum format { GZIP, ZLIB, RAW_DEFLATE, BROTLI, ZSTD, FORMAT_COUNT };
enum ending { FLUSHED, FINISHED };

static const char *const CODINGS[] = {"gzip", "deflate", "deflate", "br", "zstd"};

static size_t encode_zlib(int window_bits, struct slice plain, enum ending ending, uint8_t *out,
                          size_t room) {
    z_stream stream = {.next_in = (const Bytef *)plain.data, .avail_in = (uInt)plain.size};
    stream.next_out = out;
    stream.avail_out = (uInt)room;
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
    deflate(&stream, ending == FINISHED ? Z_FINISH : Z_SYNC_FLUSH);
    deflateEnd(&stream);
    return room - stream.avail_out;
}

static size_t encode_brotli(struct slice plain, enum ending ending, uint8_t *out, size_t room) {
    BrotliEncoderState *state = BrotliEncoderCreateInstance(NULL, NULL, NULL);
    BrotliEncoderSetParameter(state, BROTLI_PARAM_QUALITY, 2);
    const uint8_t *input = (const uint8_t *)plain.data;
    size_t left = room;
    BrotliEncoderCompressStream(
        state, ending == FINISHED ? BROTLI_OPERATION_FINISH : BROTLI_OPERATION_FLUSH, &plain.size,
        &input, &left, &out, NULL);
    BrotliEncoderDestroyInstance(state);
    return room - left;
}

static size_t encode_zstd(struct slice plain, enum ending ending, void *out, size_t room) {
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_inBuffer input = {plain.data, plain.size, 0};
    ZSTD_outBuffer output = {out, room, 0};
    ZSTD_compressStream2(context, &output, &input, ending == FINISHED ? ZSTD_e_end : ZSTD_e_flush);
    ZSTD_freeCCtx(context);
    return output.pos;
}

static struct buffer encode(enum format format, struct slice plain, enum ending ending) {
    static const int WINDOW_BITS[] = {[GZIP] = 31, [ZLIB] = 15, [RAW_DEFLATE] = -15};
    struct buffer wire = buffer_with_limit(ROOMY);
    size_t room = plain.size + SLACK_BYTES;
    ck_assert(buffer_reserve(&wire, room));
    uint8_t *out = (uint8_t *)wire.data;
    wire.size = format == BROTLI ? encode_brotli(plain, ending, out, room)
                : format == ZSTD ? encode_zstd(plain, ending, out, room)
                                 : encode_zlib(WINDOW_BITS[format], plain, ending, out, room);
    return wire;
}

static struct buffer repeated_events(size_t size) {
    struct buffer plain = buffer_with_limit(ROOMY);
    while (plain.size < size) {
        buffer_append(&plain, SLICE(EVENT));
    }
    plain.size = size;
    return plain;
}

static bool collect(void *context, struct slice bytes) {
    return buffer_append(context, bytes);
}

static enum decompress_status decode(const char *coding, size_t ratio, struct slice wire,
                                     size_t piece_bytes, struct buffer *decoded) {
    struct decompressor *decompressor;
    enum decompress_status status = decompressor_new(slice_of(coding), ratio, NULL, &decompressor);
    while (wire.size && status == DECOMPRESS_OK) {
        struct slice piece = {wire.data, wire.size < piece_bytes ? wire.size : piece_bytes};
        status = decompressor_feed(decompressor, piece, collect, decoded);
        wire = slice_after(wire, piece.size);
    }
    decompressor_free(decompressor);
    return status;
}

/* Decodes `wire` whole, in small pieces and bytewise, then frees it. `plain` may be absent. */
static void expect(const char *coding, size_t ratio, struct buffer wire,
                   enum decompress_status status, struct slice plain) {
    static const size_t PIECE_BYTES[] = {SIZE_MAX, 7, 1};
    for (size_t i = 0; i < COUNT_OF(PIECE_BYTES); i++) {
        struct buffer decoded = buffer_with_limit(ROOMY);
        ck_assert_int_eq(decode(coding, ratio, buffer_slice(&wire), PIECE_BYTES[i], &decoded),
                         status);
        ck_assert(!plain.data || slice_equal(buffer_slice(&decoded), plain));
        ck_assert_uint_le(decoded.size, DECOMPRESS_FREE_BYTES + ratio * wire.size);
        buffer_fini(&decoded);
    }
    buffer_fini(&wire);
}

START_TEST(all_that_was_flushed_or_finished_comes_out)
{
    static const size_t SIZES[] = {1, sizeof EVENT - 1, 16384, 32768, 300001};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        struct buffer events = repeated_events(SIZES[i]);
        struct slice plain = buffer_slice(&events);
        expect(CODINGS[_i], RATIO, encode(_i, plain, FLUSHED), DECOMPRESS_OK, plain);
        expect(CODINGS[_i], RATIO, encode(_i, plain, FINISHED), DECOMPRESS_OK, plain);
        buffer_fini(&events);
    }
}
END_TEST

START_TEST(damage_is_reported_after_what_came_before_it)
{
    struct buffer wire = encode(_i, SLICE(EVENT), FLUSHED);
    buffer_append(&wire, SLICE("\xff\xff\xff\xff\xff\xff\xff\xff"));
    struct buffer decoded = buffer_with_limit(ROOMY);
    ck_assert_int_eq(decode(CODINGS[_i], RATIO, buffer_slice(&wire), 1, &decoded),
                     DECOMPRESS_CORRUPT);
    ck_assert(slice_equal(buffer_slice(&decoded), SLICE(EVENT)));
    buffer_fini(&decoded);
    expect(CODINGS[_i], RATIO, wire, DECOMPRESS_CORRUPT, NO_SLICE);
}
END_TEST

START_TEST(the_free_allowance_is_exact)
{
    struct buffer events = repeated_events(DECOMPRESS_FREE_BYTES + 1);
    struct slice allowed = {events.data, DECOMPRESS_FREE_BYTES};
    expect(CODINGS[_i], 0, encode(_i, allowed, FINISHED), DECOMPRESS_OK, allowed);
    expect(CODINGS[_i], 0, encode(_i, buffer_slice(&events), FINISHED), DECOMPRESS_TOO_LARGE,
           NO_SLICE);
    buffer_fini(&events);
}
END_TEST

START_TEST(the_ratio_decides_beyond_the_allowance)
{
    struct buffer events = repeated_events(3 * DECOMPRESS_FREE_BYTES);
    struct slice plain = buffer_slice(&events);
    expect(CODINGS[_i], RATIO, encode(_i, plain, FINISHED), DECOMPRESS_TOO_LARGE, NO_SLICE);
    expect(CODINGS[_i], 1000 * RATIO, encode(_i, plain, FINISHED), DECOMPRESS_OK, plain);
    buffer_fini(&events);
}
END_TEST

START_TEST(a_sink_that_declines_gets_no_more)
{
    struct buffer events = repeated_events(2 * DECOMPRESS_FREE_BYTES);
    struct buffer wire = encode(_i, buffer_slice(&events), FINISHED);
    struct buffer full = buffer_with_limit(0);
    ck_assert_int_eq(decode(CODINGS[_i], 0, buffer_slice(&wire), 7, &full), DECOMPRESS_OK);
    ck_assert_int_eq(full.status, BUFFER_FULL);
    buffer_fini(&wire);
    buffer_fini(&events);
}
END_TEST

START_TEST(bytes_after_the_end_are_ignored)
{
    struct buffer wire = encode(_i, SLICE(EVENT), FINISHED);
    buffer_append(&wire, SLICE("\r\n\x1f"));
    expect(CODINGS[_i], RATIO, wire, DECOMPRESS_OK, SLICE(EVENT));
}
END_TEST

static struct buffer twice(struct buffer once) {
    struct buffer both = buffer_with_limit(ROOMY);
    buffer_append(&both, buffer_slice(&once));
    buffer_append(&both, buffer_slice(&once));
    buffer_fini(&once);
    return both;
}

START_TEST(members_and_frames_may_follow_each_other)
{
    struct slice both = SLICE(EVENT EVENT);
    expect("X-GZip", RATIO, twice(encode(GZIP, SLICE(EVENT), FINISHED)), DECOMPRESS_OK, both);
    expect("zstd", RATIO, twice(encode(ZSTD, SLICE(EVENT), FINISHED)), DECOMPRESS_OK, both);
}
END_TEST

static struct buffer encode_again(enum format format, struct buffer inner) {
    struct buffer outer = encode(format, buffer_slice(&inner), FLUSHED);
    buffer_fini(&inner);
    return outer;
}

START_TEST(a_list_is_undone_from_its_end)
{
    struct buffer wire = encode(GZIP, SLICE(EVENT), FLUSHED);
    wire = encode_again(ZSTD, encode_again(BROTLI, wire));
    expect(" gzip,identity, ,br ,\tzstd", RATIO, wire, DECOMPRESS_OK, SLICE(EVENT));
}
END_TEST

START_TEST(an_inner_bomb_that_decodes_to_nothing_is_stopped)
{
    struct buffer empty_members = encode(GZIP, SLICE(""), FINISHED);
    while (empty_members.size < 2 * DECOMPRESS_FREE_BYTES) {
        empty_members = twice(empty_members);
    }
    expect("gzip, zstd", RATIO, encode_again(ZSTD, empty_members), DECOMPRESS_TOO_LARGE, SLICE(""));
}
END_TEST

START_TEST(a_zstd_window_may_be_eight_mebibytes)
{
    enum { WINDOW_BYTE = 5, MIN_WINDOW_LOG = 10 };
    struct buffer wire = encode(ZSTD, SLICE(EVENT), FLUSHED);
    wire.data[WINDOW_BYTE] = (char)(((23 - MIN_WINDOW_LOG) << 3) + _i);
    expect("zstd", RATIO, wire, _i ? DECOMPRESS_TOO_LARGE : DECOMPRESS_OK, NO_SLICE);
}
END_TEST

/* The magic numbers of zstd 0.5 to 0.7, first in the body and after a frame. */
START_TEST(a_zstd_frame_from_before_the_standard_is_corrupt)
{
    const char frame[] = {(char)(0x25 + _i), '\xb5', '\x2f', '\xfd', 0, 15, 0, 0, 0, 0};
    struct buffer wires[] = {buffer_with_limit(ROOMY), encode(ZSTD, SLICE(EVENT), FINISHED)};
    for (size_t i = 0; i < COUNT_OF(wires); i++) {
        buffer_append(&wires[i], (struct slice){frame, sizeof frame});
        expect("zstd", RATIO, wires[i], DECOMPRESS_CORRUPT, i ? SLICE(EVENT) : SLICE(""));
    }
}
END_TEST

START_TEST(a_skippable_zstd_frame_is_passed_over)
{
    struct buffer wire = buffer_with_limit(ROOMY);
    struct buffer frame = encode(ZSTD, SLICE(EVENT), FINISHED);
    buffer_append(&wire, SLICE("\x5f\x2a\x4d\x18\x01\0\0\0x"));
    buffer_append(&wire, buffer_slice(&frame));
    buffer_fini(&frame);
    expect("zstd", RATIO, wire, DECOMPRESS_OK, SLICE(EVENT));
}
END_TEST

static const struct {
    const char *header;
    enum decompress_status status;
} WITHOUT_DECOMPRESSOR[] = {
    {NULL, DECOMPRESS_OK},
    {"", DECOMPRESS_OK},
    {"Identity, identity", DECOMPRESS_OK},
    {"compress", DECOMPRESS_UNSUPPORTED},
    {"gzip, snappy", DECOMPRESS_UNSUPPORTED},
    {"gzip, gzip, gzip, gzip", DECOMPRESS_UNSUPPORTED},
};

START_TEST(some_headers_make_no_decompressor)
{
    struct decompressor *decompressor;
    struct slice header = slice_of(WITHOUT_DECOMPRESSOR[_i].header);
    ck_assert_int_eq(decompressor_new(header, RATIO, NULL, &decompressor),
                     WITHOUT_DECOMPRESSOR[_i].status);
    ck_assert_ptr_null(decompressor);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, all_that_was_flushed_or_finished_comes_out, 0, FORMAT_COUNT);
    tcase_add_loop_test(tests, damage_is_reported_after_what_came_before_it, 0, FORMAT_COUNT);
    tcase_add_loop_test(tests, the_free_allowance_is_exact, 0, FORMAT_COUNT);
    tcase_add_loop_test(tests, the_ratio_decides_beyond_the_allowance, 0, FORMAT_COUNT);
    tcase_add_loop_test(tests, a_sink_that_declines_gets_no_more, 0, FORMAT_COUNT);
    tcase_add_loop_test(tests, bytes_after_the_end_are_ignored, GZIP, BROTLI + 1);
    tcase_add_test(tests, members_and_frames_may_follow_each_other);
    tcase_add_test(tests, a_list_is_undone_from_its_end);
    tcase_add_test(tests, an_inner_bomb_that_decodes_to_nothing_is_stopped);
    tcase_add_loop_test(tests, a_zstd_window_may_be_eight_mebibytes, 0, 2);
    tcase_add_loop_test(tests, a_zstd_frame_from_before_the_standard_is_corrupt, 0, 3);
    tcase_add_test(tests, a_skippable_zstd_frame_is_passed_over);
    tcase_add_loop_test(tests, some_headers_make_no_decompressor, 0,
                        COUNT_OF(WITHOUT_DECOMPRESSOR));
}
