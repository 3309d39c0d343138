/* agui_validator_feed_quickly(): what it leaves for later, and that the result is the same. */
#include "core/base/buffer.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#define STARTED "{\"type\":\"RUN_STARTED\",\"threadId\":\"t\",\"runId\":\"r\"}"
#define OPENED "{\"type\":\"TEXT_MESSAGE_START\",\"messageId\":\"m\"}"
#define TOKEN "{\"type\":\"TEXT_MESSAGE_CONTENT\",\"messageId\":\"m\",\"delta\":\"copy\"}"
#define STATE "{\"type\":\"STATE_SNAPSHOT\",\"snapshot\":{\"a\":\"%*s\"}}"
#define DELTA(step) "{\"type\":\"STATE_DELTA\",\"delta\":[" step "]}"
#define ADD DELTA("{\"op\":\"add\",\"path\":\"/b\",\"value\":\"copy\"}")
#define COPY DELTA("{\"op\":\"c\\u006fpy\",\"from\":\"\",\"path\":\"/b\"}")
#define BAD DELTA("{\"op\":\"remove\",\"path\":\"/none\"}")

#define SURFACE                                                                                    \
    "{\"type\":\"ACTIVITY_SNAPSHOT\",\"messageId\":\"a\",\"activityType\":\"a2ui-surface\","       \
    "\"content\":{}}"
#define ACTIVITY_DELTA "{\"type\":\"ACTIVITY_DELTA\",\"messageId\":\"a\",\"patch\":[]}"

enum { MEDIUM = 100 * 1000, LARGE = 400 * 1000 };

struct run {
    agui_config *config;
    agui_validator *validator;
    struct buffer findings;
};

static void note_finding(void *run, const agui_finding *finding) {
    char *line = agui_finding_render(finding, NULL, AGUI_FORMAT_JSON, false);
    buffer_append(&((struct run *)run)->findings, slice_of(line));
    agui_string_free(line);
}

static void run_begin(struct run *run, const char *encoding) {
    static const agui_callbacks callbacks = {.on_finding = note_finding};
    *run = (struct run){.config = agui_config_new(), .findings = buffer_with_limit(SIZE_MAX)};
    run->validator = agui_validator_new(run->config, AGUI_SOURCE_ENDPOINT, &callbacks, run);
    agui_validator_response_head(run->validator, 200, "text/event-stream", encoding, false, 0);
}

static void run_fini(struct run *run) {
    agui_validator_free(run->validator);
    agui_config_free(run->config);
    buffer_fini(&run->findings);
}

static void add_frame(struct buffer *body, const char *event) {
    buffer_append(body, SLICE("data: "));
    buffer_append(body, slice_of(event));
    buffer_append(body, SLICE("\n\n"));
}

static void add_state(struct buffer *body, int size) {
    char *event = NULL;
    ck_assert_int_gt(asprintf(&event, STATE, size, ""), 0);
    add_frame(body, event);
    free(event);
}

/* The piece is a copy that dies on return, as a read does. */
static bool feed_quickly(struct run *run, struct slice bytes) {
    char *piece = memcpy(malloc(bytes.size), bytes.data, bytes.size);
    bool was_quick = agui_validator_feed_quickly(run->validator, piece, bytes.size, 0);
    memset(piece, '?', bytes.size);
    free(piece);
    return was_quick;
}

static const struct {
    const char *event;
    int state_bytes;
    bool is_quick;
} cases[] = {
    {TOKEN, 10, true},       {ADD, 10, true},      {COPY, 10, false},
    {TOKEN, LARGE, true},    {ADD, LARGE, false},  {STARTED, LARGE, false},
    {STARTED, MEDIUM, true}, {ADD, MEDIUM, false}, {ACTIVITY_DELTA, 10, false},
};

START_TEST(only_what_may_be_slow_is_deferred)
{
    struct run run;
    run_begin(&run, NULL);
    const agui_summary *summary = agui_validator_summary(run.validator);
    struct buffer body = buffer_with_limit(SIZE_MAX);
    add_frame(&body, STARTED);
    add_frame(&body, OPENED);
    add_frame(&body, SURFACE);
    add_state(&body, cases[_i].state_bytes);
    bool is_small = cases[_i].state_bytes < MEDIUM;
    ck_assert(feed_quickly(&run, buffer_slice(&body)) == is_small);
    ck_assert_uint_eq(summary->events, 3 + is_small);
    agui_validator_catch_up(run.validator);
    ck_assert(agui_validator_is_heavy(run.validator) == (cases[_i].state_bytes == LARGE));

    buffer_clear(&body);
    add_frame(&body, cases[_i].event);
    ck_assert(feed_quickly(&run, buffer_slice(&body)) == cases[_i].is_quick);
    ck_assert_uint_eq(summary->events, 4 + cases[_i].is_quick);
    buffer_fini(&body);
    run_fini(&run);
}
END_TEST

START_TEST(a_flood_of_findings_in_one_read_is_deferred)
{
    struct run run;
    run_begin(&run, NULL);
    struct buffer body = buffer_with_limit(SIZE_MAX);
    for (int i = 0; i < 1000; i++) {
        ck_assert(feed_quickly(&run, SLICE("data: x\n\n")));
        add_frame(&body, "x");
    }
    ck_assert(!feed_quickly(&run, buffer_slice(&body)));
    buffer_fini(&body);
    run_fini(&run);
}
END_TEST

static void deflate_in_place(struct buffer *body) {
    struct buffer packed = buffer_with_limit(SIZE_MAX);
    uLongf size = compressBound(body->size);
    ck_assert(buffer_reserve(&packed, size));
    ck_assert_int_eq(compress((Bytef *)packed.data, &size, (Bytef *)body->data, body->size), Z_OK);
    packed.size = size;
    buffer_fini(body);
    *body = packed;
}

/* Every other split never calls catch_up(), which the next call must then make up for. */
START_TEST(the_findings_are_the_same_at_any_split)
{
    const char *encoding = _i % 4 == 3 ? "deflate" : NULL;
    struct buffer body = buffer_with_limit(SIZE_MAX);
    add_frame(&body, STARTED);
    for (int turn = 0; turn < 4; turn++) {
        add_state(&body, turn % 2 ? LARGE : 10);
        add_frame(&body, COPY);
        add_frame(&body, TOKEN);
        add_frame(&body, BAD);
    }
    if (encoding) {
        deflate_in_place(&body);
    }
    struct run whole;
    struct run split;
    run_begin(&whole, encoding);
    run_begin(&split, encoding);
    agui_validator_feed(whole.validator, body.data, body.size, 0);
    size_t deferred = 0;
    for (struct slice rest = buffer_slice(&body); rest.size;) {
        size_t size = (size_t)7 << _i < rest.size ? (size_t)7 << _i : rest.size;
        deferred += !feed_quickly(&split, (struct slice){rest.data, size});
        if (_i % 2) {
            agui_validator_catch_up(split.validator);
        }
        rest = slice_after(rest, size);
    }
    agui_validator_finish(whole.validator, AGUI_ENDING_BROKEN, 0);
    agui_validator_finish(split.validator, AGUI_ENDING_BROKEN, 0);
    ck_assert_uint_gt(deferred, 0);
    ck_assert_uint_eq(agui_validator_summary(split.validator)->events, 17);
    ck_assert_uint_ge(agui_validator_summary(split.validator)->errors, 4);
    ck_assert(slice_equal(buffer_slice(&whole.findings), buffer_slice(&split.findings)));
    run_fini(&whole);
    run_fini(&split);
    buffer_fini(&body);
}
END_TEST

START_TEST(after_a_gap_nothing_is_held_against_the_agent)
{
    struct run run;
    run_begin(&run, NULL);
    feed_quickly(&run, SLICE("data: " STARTED "\n\ndata: {\"ty"));
    agui_validator_note_gap(run.validator);
    feed_quickly(&run, SLICE("\n\ndata: " TOKEN "\n\n"));
    agui_validator_finish(run.validator, AGUI_ENDING_COMPLETE, 0);
    ck_assert_uint_eq(run.findings.size, 0);
    ck_assert_str_eq(agui_validator_summary(run.validator)->reason, "backlog");
    run_fini(&run);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, only_what_may_be_slow_is_deferred, 0, COUNT_OF(cases));
    tcase_add_loop_test(tests, the_findings_are_the_same_at_any_split, 0, 19);
    tcase_add_test(tests, a_flood_of_findings_in_one_read_is_deferred);
    tcase_add_test(tests, after_a_gap_nothing_is_held_against_the_agent);
}
