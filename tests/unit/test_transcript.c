/* Transcripts to captures and back, with no validator. */
#include "core/transcript/base64.h"
#include "core/transcript/capture.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

static unsigned seed;

static unsigned below(unsigned bound) {
    return (unsigned)rand_r(&seed) % bound;
}

/* Text or binary, and never empty. Valid until the next call. */
static struct slice any_bytes(void) {
    static char bytes[40];
    size_t size = 1 + below(sizeof bytes);
    unsigned kinds = below(2) ? 128 : 256;
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (char)below(kinds);
    }
    return (struct slice){bytes, size};
}

static void add_timed(struct transcript *transcript, agui_time *now, struct step step) {
    step.time = *now += below(100000000);
    step.proxy_delay = below(2) ? below(1000000) : 0;
    ck_assert(transcript_add(transcript, &step));
}

static struct capture any_capture(void) {
    struct capture capture = {.exchange = SLICE("{\"errors\": 1}"), .settings = SLICE("{}")};
    struct transcript *steps = &capture.transcript;
    agui_time now = 0;
    ck_assert(transcript_add(steps, &(struct step){STEP_REQUEST_HEAD, .method = "POST",
                                                   .target = "/caf\xE9",
                                                   .bytes = SLICE("accept\0*/*\0via\0\xFF\0")}));
    ck_assert(transcript_add(steps, &(struct step){STEP_REQUEST_BODY, .bytes = any_bytes()}));
    struct step head = {STEP_RESPONSE_HEAD, .bytes = SLICE("content-type\0text/event-stream\0"),
                        .status = 100 + (int)below(900), .has_content_length = below(2)};
    struct step sent = {.kind = STEP_REQUEST_END};
    bool is_early = below(2);
    add_timed(steps, &now, is_early ? head : sent);
    add_timed(steps, &now, is_early ? sent : head);
    for (unsigned reads = below(20); reads > 0; reads--) {
        add_timed(steps, &now,
                  below(5) ? (struct step){STEP_RESPONSE_BODY, .bytes = any_bytes()}
                           : (struct step){.kind = STEP_TICK});
    }
    add_timed(steps, &now, (struct step){STEP_END, .ending = below(4)});
    return capture;
}

/* Returns how many steps `start` has, each of which must be the same in `whole`. */
static size_t assert_starts_with(const struct capture *whole, const struct capture *start) {
    size_t count = 0;
    struct step_walk given = {.next = whole->transcript.first};
    for (struct step_walk read = {.next = start->transcript.first}; step_walk_next(&read);
         count++) {
        ck_assert(step_walk_next(&given));
        const struct step *a = &given.step;
        const struct step *b = &read.step;
        ck_assert(a->kind == b->kind && a->time == b->time && a->proxy_delay == b->proxy_delay &&
                  a->status == b->status && a->has_content_length == b->has_content_length &&
                  a->ending == b->ending && slice_equal(a->bytes, b->bytes));
        ck_assert_pstr_eq(a->method, b->method);
        ck_assert_pstr_eq(a->target, b->target);
    }
    return count;
}

START_TEST(what_was_written_is_read_back)
{
    size_t cut_count = 0;
    for (unsigned round = 0; round < 500; round++) {
        seed = round;
        struct capture given = any_capture();
        struct buffer text = buffer_with_limit(round % 2 ? SIZE_MAX : 1200);
        bool is_whole = capture_write(&given, &text);
        ck_assert_int_eq(text.status, BUFFER_OK);
        struct capture read;
        char error[CAPTURE_ERROR_BYTES] = "";
        ck_assert_msg(capture_read(&read, buffer_slice(&text), error), "%u: %s", round, error);
        ck_assert(read.response_is_cut == !is_whole && !read.request_is_cut);
        ck_assert(slice_equal(read.exchange, given.exchange));
        ck_assert(slice_equal(read.settings, given.settings));
        bool has_all = assert_starts_with(&given, &read) == assert_starts_with(&given, &given);
        ck_assert(has_all == is_whole);
        cut_count += !is_whole;
        transcript_clear(&given.transcript);
        transcript_clear(&read.transcript);
        buffer_fini(&text);
    }
    ck_assert(cut_count > 0 && cut_count < 250);
}
END_TEST

START_TEST(the_sample_of_version_1_is_written_again_as_it_was)
{
    static char sample[8192];
    FILE *file = fopen(SOURCE_DIR "/tests/e2e/samples/capture-v1.json", "r");
    ck_assert(file);
    struct slice text = {sample, fread(sample, 1, sizeof sample - 1, file)};
    fclose(file);
    struct capture capture;
    char error[CAPTURE_ERROR_BYTES] = "";
    ck_assert_msg(capture_read(&capture, text, error), "%s", error);
    struct buffer again = buffer_with_limit(SIZE_MAX);
    ck_assert(capture_write(&capture, &again) && buffer_append(&again, SLICE("\0")));
    ck_assert_str_eq(again.data, sample);
    transcript_clear(&capture.transcript);
    buffer_fini(&again);
}
END_TEST

/* `bytes` is NULL for what is not base64. The first seven are from RFC 4648. */
static const struct {
    const char *text;
    const char *bytes;
} base64_cases[] = {
    {"", ""},
    {"Zg==", "f"},
    {"Zm8=", "fo"},
    {"Zm9v", "foo"},
    {"Zm9vYg==", "foob"},
    {"Zm9vYmE=", "fooba"},
    {"Zm9vYmFy", "foobar"},
    {"+/+/", "\xFB\xFF\xBF"},
    {" Zm\r\n8= ", "fo"},
    {"Zg", NULL},
    {"Zg=", NULL},
    {"Zh==", NULL},
    {"Zm9v=", NULL},
    {"A===", NULL},
    {"====", NULL},
    {"Zg==Zg==", NULL},
    {"Zm-_", NULL},
};

START_TEST(base64_is_read_strictly_and_written_back)
{
    struct slice text = slice_of(base64_cases[_i].text);
    const char *expected = base64_cases[_i].bytes;
    struct buffer bytes = buffer_with_limit(SIZE_MAX);
    ck_assert(base64_decode(text, &bytes) == (expected != NULL));
    if (expected) {
        ck_assert(slice_is(buffer_slice(&bytes), expected));
        json_t *again = base64_encode_string(buffer_slice(&bytes));
        ck_assert(slice_is(text, json_string_value(again)) || slice_contains(text, SLICE(" ")));
        json_decref(again);
    }
    buffer_fini(&bytes);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, base64_is_read_strictly_and_written_back, 0, COUNT_OF(base64_cases));
    tcase_add_test(tests, what_was_written_is_read_back);
    tcase_add_test(tests, the_sample_of_version_1_is_written_again_as_it_was);
}
