#include "support/suite.h"

#include "core/base/buffer.h"
#include "core/http/body_framing.h"

#include <stdlib.h>

static const struct {
    const char *wire;
    const char *payload;
    enum body_state state;
} chunked[] = {
    {"3\r\nabc\r\nA\r\n0123456789\r\n0\r\n\r\n", "abc0123456789", BODY_ENDED},
    {"0\r\n\r\n3\r\nabc\r\n", "", BODY_ENDED},
    {"00000000000000000002 ;name=\"a;b\"\r\n\r\n\r\n0;last\r\n\r\n", "\r\n", BODY_ENDED},
    {"1\r\na\r\n0\r\nX-One: 1\r\nX-Two: 2\r\n\r\n", "a", BODY_ENDED},
    {"1\r\na\r\n0\r\nX-One: 1\r\n", "a", BODY_AT_TRAILER},
    {"ffffffffffffffff\r\nab", "ab", BODY_IN_CHUNK_DATA},
    {"10000000000000001\r\na", "", BODY_MALFORMED},
    {"1\r\nab\r\n", "a", BODY_MALFORMED},
    {"1\r\na\r\n\r\n", "a", BODY_MALFORMED},
    {"1\na\r\n", "", BODY_MALFORMED},
    {"1\r\na\n0\r\n\r\n", "a", BODY_MALFORMED},
    {"1\r\na\r\r\n0\r\n\r\n", "a", BODY_MALFORMED},
    {"1\r\na\r\n0\r\n\n", "a", BODY_MALFORMED},
    {"1 1\r\na\r\n", "", BODY_MALFORMED},
    {"1 \r\na\r\n", "", BODY_MALFORMED},
    {"1\rx\r\na\r\n", "", BODY_MALFORMED},
    {"1;a\nb\r\na\r\n", "", BODY_MALFORMED},
    {"0\r\nno colon\r\n\r\n", "", BODY_MALFORMED},
    {"0\r\n3\r\nabc\r\n0\r\n\r\n", "", BODY_MALFORMED},
    {"0x1\r\na", "", BODY_MALFORMED},
    {"-1\r\n", "", BODY_MALFORMED},
    {"data: {}\n\n", "", BODY_MALFORMED},
};

/* Feeds pieces of every size, each in a heap block that fits it exactly. */
static void check(struct body_framing start, struct slice wire, const char *payload,
                  enum body_state state) {
    for (size_t step = 1; step <= wire.size; step++) {
        struct body_framing framing = start;
        struct buffer all = buffer_with_limit(wire.size);
        for (size_t at = 0; at < wire.size; at += step) {
            size_t size = wire.size - at < step ? wire.size - at : step;
            char *piece = memcpy(malloc(size), wire.data + at, size);
            buffer_append(&all, body_framing_strip(&framing, piece, size));
            free(piece);
        }
        ck_assert_msg(slice_is(buffer_slice(&all), payload), "in pieces of %zu", step);
        ck_assert_int_eq(framing.state, state);
        buffer_fini(&all);
    }
}

START_TEST(chunks_decode_alike_however_they_are_cut)
{
    check(body_framing_chunked(), slice_of(chunked[_i].wire), chunked[_i].payload,
          chunked[_i].state);
}
END_TEST

START_TEST(a_counted_body_ends_at_its_length)
{
    check(body_framing_counted(3), SLICE("abcdef"), "abc", BODY_ENDED);
    check(body_framing_counted(3), SLICE("ab"), "ab", BODY_IN_COUNTED);
    check(body_framing_counted(0), SLICE("ab"), "", BODY_ENDED);
}
END_TEST

START_TEST(an_unframed_body_is_all_payload)
{ check((struct body_framing){0}, SLICE("0\r\n\r\n"), "0\r\n\r\n", BODY_UNTIL_CLOSE); }
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, chunks_decode_alike_however_they_are_cut, 0, COUNT_OF(chunked));
    tcase_add_test(tests, a_counted_body_ends_at_its_length);
    tcase_add_test(tests, an_unframed_body_is_all_payload);
}
