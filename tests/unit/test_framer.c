#include "core/decode/media_type.h"
#include "support/suite.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LIMIT = 8 };

#define BYTES(literal)                                                                             \
    { literal, sizeof(literal) - 1 }

/* A payload is written LINE<TEXT>, with +UNITS if it was too large. B and J are the two faults of
 * SSE; the tail follows a bar. */
static const struct {
    enum framing framing;
    struct slice body;
    const char *transcript;
} cases[] = {
    {FRAMING_SSE, BYTES("data: a\n\ndata:b\n\ndata:  c\n\n"), "1<a>3<b>5< c>|"},
    {FRAMING_SSE, BYTES(": hi\nevent: x\ndata: a\nid: 1\ndata: b\n\n\n\n"), "3<a\nb>|"},
    {FRAMING_SSE, BYTES("data:\n\ndata\n\ndatum: a\n\n"), "1<>|"},
    {FRAMING_SSE,
     BYTES("\xEF\xBB\xBF"
           "data: a\n\n"),
     "1<a>|"},
    {FRAMING_SSE,
     BYTES("\xEF\xBB"
           "data: a\n\n"),
     "|"},
    {FRAMING_SSE, BYTES("data: a\r\n\r\ndata: b\r\rdata: c\r\n\ndata: d\n\n"),
     "1<a>J3<b>J5<c>7<d>|"},
    {FRAMING_SSE, BYTES("{}\n  [\ndata: a\n\n"), "BB3<a>|"},
    {FRAMING_SSE, BYTES("data: 12345678\n\ndata: 1234567é😀\n\ndata: a\n\n"),
     "1<12345678>3<1234567\xC3>+10"
     "5<a>|"},
    {FRAMING_SSE, BYTES("data: a\n"), "|open1<a>"},
    {FRAMING_SSE, BYTES("data: a\n\nda"), "1<a>|cut"},
    {FRAMING_SSE, BYTES("data: a\n\n: pi"), "1<a>|"},
    {FRAMING_LINES, BYTES("a\r\n\n \t\nb"), "1<a\r>|last4<b>"},
    {FRAMING_LINES, BYTES("123456789\nb\n "), "1<12345678>+92<b>|"},
    {FRAMING_SNIFF, BYTES("\xEF\xBB\xBF\r\n\n{a\n"), "3<{a>|"},
    {FRAMING_SNIFF, BYTES("\ndata: a\n\n"), "2<a>|"},
    {FRAMING_PROTOBUF, BYTES("\0\0\0\2ab\0\0\0\0\0\0\0\1c"), "0<ab>0<>0<c>|"},
    {FRAMING_PROTOBUF, BYTES("\0\0\0\11rstuvwxyz\0\0\0\1c\0"), "0<>+90<c>|cut"},
};

static void write_payload(FILE *out, const struct payload *payload) {
    fprintf(out, "%" PRId64 "<%.*s>", payload->line, (int)payload->text.size, payload->text.data);
    if (payload->status != BUFFER_OK) {
        fprintf(out, "+%zu", payload->dropped_units);
    }
}

static void feed(struct framer *framer, struct slice piece, FILE *out) {
    char *copy = malloc(piece.size); /* of the exact size, so that a sanitizer sees any overread */
    ck_assert_ptr_nonnull(copy);
    piece.data = memcpy(copy, piece.data, piece.size);
    while (piece.size) {
        struct payload payload;
        enum frame_signal signal = framer_next(framer, &piece, &payload);
        if (signal == FRAME_PAYLOAD) {
            write_payload(out, &payload);
        } else if (signal != FRAME_NEED_MORE) {
            fputc(signal == FRAME_BARE_JSON_LINE ? 'B' : 'J', out);
        }
    }
    free(copy);
}

START_TEST(a_body_is_framed_alike_in_reads_of_every_size)
{
    static const char *const tails[] = {"|", "|last", "|open", "|cut"};
    for (size_t step = 1; step <= cases[_i].body.size; step++) {
        char transcript[128] = "";
        FILE *out = fmemopen(transcript, sizeof transcript, "w");
        struct framer framer = framer_of(cases[_i].framing, LIMIT);
        for (struct slice rest = cases[_i].body; rest.size;) {
            struct slice piece = {rest.data, rest.size < step ? rest.size : step};
            feed(&framer, piece, out);
            rest = slice_after(rest, piece.size);
        }
        struct payload payload;
        enum frame_tail tail = framer_finish(&framer, &payload);
        fputs(tails[tail], out);
        if (tail == TAIL_LAST_LINE || tail == TAIL_OPEN_DATA) {
            write_payload(out, &payload);
        }
        framer_fini(&framer);
        fclose(out);
        ck_assert_str_eq(transcript, cases[_i].transcript);
    }
}
END_TEST

START_TEST(the_most_specific_range_of_accept_decides)
{
    ck_assert(accept_admits(NULL, MEDIA_TYPE_SSE));
    ck_assert(accept_admits("application/json, */*;q=0.1", MEDIA_TYPE_SSE));
    ck_assert(accept_admits("*/*;q=0, TEXT/*", MEDIA_TYPE_SSE));
    ck_assert(accept_admits("text/event-stream; q=0.001", MEDIA_TYPE_SSE));
    ck_assert(!accept_admits("text/event-stream; Q=0.0, */*", MEDIA_TYPE_SSE));
    ck_assert(!accept_admits("application/*, text/html", MEDIA_TYPE_SSE));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_body_is_framed_alike_in_reads_of_every_size, 0, COUNT_OF(cases));
    tcase_add_test(tests, the_most_specific_range_of_accept_decides);
}
