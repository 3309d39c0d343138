#include "core/decode/burst.h"
#include "core/decode/layout.h"
#include "support/suite.h"

#include <float.h>
#include <stdlib.h>

/* Scans a copy of the exact size, so that a sanitizer sees any overread. */
static enum scan_status status_of(struct slice text, size_t max_depth) {
    char *copy = malloc(text.size + !text.size);
    ck_assert(copy && text.data);
    memcpy(copy, text.data, text.size);
    enum scan_status status = scan_json((struct slice){copy, text.size}, max_depth).status;
    free(copy);
    return status;
}

static struct jvalue value_of(const char *text) {
    struct scan_result scan = scan_json(slice_of(text), SCAN_MAX_DEPTH);
    ck_assert_int_eq(scan.status, SCAN_OK);
    return scan.value;
}

START_TEST(every_proper_prefix_is_cut_short)
{
    struct slice text =
        SLICE("{ \"a\\u00e9\\n and some more text é\": [1.5e-3, -0, true, null, {}],"
              "\"b\":[[1798200000000, false]]}");
    for (size_t size = 0; size < text.size; size++) {
        ck_assert_int_eq(status_of((struct slice){text.data, size}, 8), SCAN_CUT_SHORT);
    }
    ck_assert_int_eq(status_of(text, 8), SCAN_OK);
}
END_TEST

static const char *const hopeless[] = {"{}{",  "[1,]", "{\"a\":1,}", "01",    "1.e",
                                       "'a",   "[}",   "\"\t",       "\"\\x", "\"\\u0g",
                                       "trux", "{a",   "+1",         "[1 2",  "\xEF\xBB\xBF{}"};

START_TEST(text_that_nothing_can_complete_is_invalid)
{ ck_assert_int_eq(status_of(slice_of(hopeless[_i]), 8), SCAN_INVALID); }
END_TEST

START_TEST(a_raw_nul_is_invalid_everywhere)
{
    ck_assert_int_eq(status_of(SLICE("\"a\0\""), 8), SCAN_INVALID);
    ck_assert_int_eq(status_of(SLICE("\"\\\0\""), 8), SCAN_INVALID);
    ck_assert_int_eq(status_of(SLICE("{}\0"), 8), SCAN_INVALID);
}
END_TEST

START_TEST(nesting_is_read_up_to_the_limit)
{
    static char text[2 * SCAN_MAX_DEPTH];
    memset(text, '[', SCAN_MAX_DEPTH);
    memset(text + SCAN_MAX_DEPTH, ']', SCAN_MAX_DEPTH);
    struct slice deep = {text, sizeof text};
    ck_assert_int_eq(status_of(deep, SCAN_MAX_DEPTH), SCAN_OK);
    ck_assert_int_eq(status_of(deep, SCAN_MAX_DEPTH - 1), SCAN_TOO_DEEP);
}
END_TEST

static bool searches_agree(const char *start, const char *from, const char *end) {
    return skip_ordinary_chars(start, from, end) == skip_ordinary_chars_portably(from, end) &&
           skip_digits(from, end) == skip_digits_portably(from, end) &&
           find_control(from, end) == find_control_portably(from, end);
}

START_TEST(the_vector_path_agrees_with_the_portable_one)
{
    char text[75];
    for (int byte = 0; byte < 256; byte++) {
        for (size_t at = 0; at < sizeof text; at++) {
            memset(text, '7', sizeof text);
            text[at] = (char)byte;
            for (const char *from = text; from <= text + sizeof text; from++) {
                if (!searches_agree(text, from, text + sizeof text)) {
                    ck_abort_msg("byte %d at %zu", byte, at);
                }
            }
        }
    }
}
END_TEST

START_TEST(long_runs_differ_wherever_a_bit_does)
{
    char a[50], b[sizeof a];
    memset(a, 0xC3, sizeof a);
    for (size_t size = 0; size <= sizeof a; size++) {
        for (size_t bit = 0; bit < 8 * sizeof a; bit++) {
            memcpy(b, a, sizeof b);
            b[bit / 8] = (char)(b[bit / 8] ^ 1 << bit % 8);
            if (same_long_bytes(a, b, size) != (bit / 8 >= size)) {
                ck_abort_msg("bit %zu of %zu bytes", bit, size);
            }
        }
    }
}
END_TEST

START_TEST(strings_decode_as_in_javascript)
{
    struct buffer text = buffer_with_limit(64);
    ck_assert(slice_equal(jvalue_text(value_of("\"a\\u0000\\/\\t\\u00e9\xF0\x9F!\""), &text),
                          SLICE("a\0/\té\xEF\xBF\xBD!")));
    buffer_clear(&text);
    jvalue_append_text(value_of("\"\\ud83d\""), &text);
    jvalue_append_text(value_of("\"\\uDE00\""), &text);
    ck_assert(slice_is(buffer_slice(&text), "😀"));
    buffer_fini(&text);
}
END_TEST

START_TEST(numbers_and_members_read_as_in_javascript)
{
    struct jvalue object = value_of("{\"a\":1, \"b\":-1e400, \"\\u0061\":-2.5E1, \"c\":-42}");
    ck_assert_double_eq(jvalue_number(jvalue_get(object, "a")), -25);
    ck_assert_double_eq(jvalue_number(jvalue_get(object, "b")), -DBL_MAX);
    ck_assert_double_eq(jvalue_number(jvalue_get(object, "c")), -42);
    ck_assert_double_nan(jvalue_number(jvalue_get(object, "d")));
}
END_TEST

static bool same_reading(const struct event *a, const struct event *b) {
    bool same = a->type == b->type && a->present == b->present &&
                a->scan.status == b->scan.status && a->scan.invalid_utf8 == b->scan.invalid_utf8 &&
                slice_equal(jvalue_source(a->scan.value), jvalue_source(b->scan.value)) &&
                memcmp(a->of_kind, b->of_kind, sizeof a->of_kind) == 0;
    for (enum field field = 0; same && field < FIELD_COUNT; field++) {
        struct jvalue x = event_field(a, field);
        struct jvalue y = event_field(b, field);
        same = x.kind == y.kind && x.plain == y.plain &&
               slice_equal(jvalue_source(x), jvalue_source(y));
    }
    return same;
}

static const char *const laid_out[] = {
    "{\"type\":\"TEXT_MESSAGE_CONTENT\",\"timestamp\":179,\"messageId\":\"m\",\"delta\":\"Hi\"}",
    "{\"delta\": 1, \"x\": [1], \"y\": null, \"delta\": \"a\", \"type\": \"RAW\"}",
};

START_TEST(a_learnt_layout_never_changes_the_reading)
{
    static const char replacements[] = "\"\\{}[],: 0aT\x80";
    struct slice original = {laid_out[_i], strlen(laid_out[_i])};
    struct layout learnt = {0};
    struct event quick;
    struct event plain;
    layout_read_event(&learnt, &quick, original, 8);
    layout_read_event(&learnt, &quick, original, 8);
    ck_assert_int_ne(learnt.type, EVENT_UNKNOWN);
    char text[128];
    for (size_t at = 0; at <= original.size; at++) {
        for (const char *byte = replacements; *byte; byte++) {
            memcpy(text, original.data, original.size);
            text[at] = *byte;
            for (size_t size = original.size - 1; size <= original.size + (at == original.size);
                 size++) {
                struct layout layout = learnt;
                layout_read_event(&layout, &quick, (struct slice){text, size}, 8);
                event_read(&plain, (struct slice){text, size}, 8);
                ck_assert_msg(same_reading(&quick, &plain), "%.*s", (int)size, text);
            }
        }
    }
}
END_TEST

static const char *const first_frames[] = {
    "data: "
    "{\"type\":\"TEXT_MESSAGE_CONTENT\",\"timestamp\":179,\"messageId\":\"m\",\"delta\":\"Hi\"}"
    "\n\n",
    "data:{\"delta\":\"\\n\\u00e9\",\"type\":\"TOOL_CALL_ARGS\",\"timestamp\":10}\n\n",
    "data: {\"delta\": 1, \"timestamp\": 1.5, \"delta\": \"ab\", \"type\": \"RAW\"}\n\n",
};

/* Returns whether the burst took `second`, having checked that the framer reads it alike. */
static bool take_both_ways(struct slice first, struct slice second) {
    struct sse sse = {0};
    struct payload payload;
    struct event quick;
    struct slice rest = first;
    ck_assert(sse_take_whole_frame(&sse, SIZE_MAX, &rest, &payload));
    event_read(&quick, payload.text, 8);
    struct burst burst = burst_after(first, &payload, &quick);

    struct sse plain_sse = sse;
    rest = second;
    if (!burst_take(&burst, &sse, SIZE_MAX, &rest, &quick, &payload)) {
        return false;
    }
    struct payload framed;
    struct event plain;
    ck_assert(sse_take_whole_frame(&plain_sse, SIZE_MAX, &second, &framed));
    event_read(&plain, framed.text, 8);
    ck_assert(slice_equal(payload.text, framed.text) && payload.line == framed.line);
    ck_assert(rest.size == second.size && sse.lines_ended == plain_sse.lines_ended);
    ck_assert_msg(same_reading(&quick, &plain), "%.*s", (int)framed.text.size, framed.text.data);
    return true;
}

START_TEST(a_burst_never_changes_the_reading)
{
    static const char bytes[] = "\"\\{}[],: 07.-eaT\n\r\x80";
    struct slice first = slice_of(first_frames[_i]);
    size_t taken = 0;
    for (size_t at = 0; at < first.size; at++) {
        for (const char *byte = bytes; *byte; byte++) {
            for (size_t removed = 0; removed <= 2 && at + removed <= first.size; removed++) {
                size_t size = first.size + 1 - removed;
                char *text = malloc(size);
                ck_assert(text);
                memcpy(text, first.data, at);
                text[at] = *byte;
                memcpy(text + at + 1, first.data + at + removed, size - at - 1);
                taken += take_both_ways(first, (struct slice){text, size});
                free(text);
            }
        }
        ck_assert(!take_both_ways(first, (struct slice){first.data, at}));
    }
    ck_assert_uint_gt(taken, first.size);
}
END_TEST

START_TEST(every_type_is_found_by_its_name_alone)
{
    for (enum event_type type = 1; type < EVENT_TYPE_COUNT; type++) {
        struct slice name = slice_of(event_type_name(type));
        ck_assert_int_eq(event_type_named(name), type);
        name.size--;
        ck_assert_int_eq(event_type_named(name), EVENT_UNKNOWN);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_proper_prefix_is_cut_short);
    tcase_add_loop_test(tests, text_that_nothing_can_complete_is_invalid, 0, COUNT_OF(hopeless));
    tcase_add_test(tests, a_raw_nul_is_invalid_everywhere);
    tcase_add_test(tests, nesting_is_read_up_to_the_limit);
    tcase_add_test(tests, the_vector_path_agrees_with_the_portable_one);
    tcase_add_test(tests, long_runs_differ_wherever_a_bit_does);
    tcase_add_test(tests, strings_decode_as_in_javascript);
    tcase_add_test(tests, numbers_and_members_read_as_in_javascript);
    tcase_add_loop_test(tests, a_learnt_layout_never_changes_the_reading, 0, COUNT_OF(laid_out));
    tcase_add_loop_test(tests, a_burst_never_changes_the_reading, 0, COUNT_OF(first_frames));
    tcase_add_test(tests, every_type_is_found_by_its_name_alone);
}
