/* The conversation in the C API. tests/differential compares its content with the client's. The
 * link wraps the allocator, as for test_out_of_memory.c. */
#include "core/base/account.h"
#include "core/base/slice.h"
#include "support/suite.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

static long allocations_left = -1;

static bool allocation_fails(void) {
    return allocations_left >= 0 && allocations_left-- == 0;
}

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *old, size_t size);

void *__wrap_malloc(size_t size) {
    return allocation_fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return allocation_fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size) {
    return allocation_fails() ? NULL : __real_realloc(old, size);
}

#define JSON(...) #__VA_ARGS__
#define START JSON({"type" : "RUN_STARTED", "threadId" : "t", "runId" : "r"})

enum { KIB = 1024 };

/* clang-format off */
static const char request[] = JSON({"threadId": "t", "runId": "r", "state": {"a": [1], "b": 2},
    "messages": [{"id": "u", "role": "user", "content": "Hi"},
                 {"id": "m", "role": "assistant"}, {"id": "m", "role": "assistant"}]});

static const char *const events[] = {
    START,
    JSON({"type": "MESSAGES_SNAPSHOT", "messages": [
        {"id": "u", "role": "user", "extra": 1,
         "content": [{"type": "binary", "mimeType": "image/png", "url": "x"}]},
        {"id": "m", "role": "assistant", "content": "A\n"}]}),
    JSON({"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": "B", "metadata": {"k\n": 1}}),
    JSON({"type": "TOOL_CALL_CHUNK", "toolCallId": "c", "toolCallName": "f", "delta": "{}",
          "parentMessageId": "m"}),
    JSON({"type": "TOOL_CALL_RESULT", "toolCallId": "c", "messageId": "t", "content": "ok"}),
    JSON({"type": "ACTIVITY_SNAPSHOT", "messageId": "a", "activityType": "x", "content": {"n": 1}}),
    JSON({"type": "ACTIVITY_DELTA", "messageId": "a", "activityType": "y",
          "patch": [{"op": "move", "from": "/n", "path": "/o"}]}),
    JSON({"type": "STATE_DELTA", "delta": [{"op": "remove", "path": "/a/0"},
        {"op": "remove", "path": "/b"}, {"op": "remove", "path": "/absent"}]}),
    JSON({"type": "RUN_FINISHED", "threadId": "t", "runId": "r"}),
};

#define ANSWER JSON({"id": "m", "role": "assistant", "content": "A\nB", "metadata": {"k\n": 1}, \
    "toolCalls": [{"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}}]})
static const char held[] = "{\"messages\": ["
    JSON({"id": "u", "role": "user", "content": [
        {"type": "image", "source": {"type": "url", "value": "x", "mimeType": "image/png"}}]})
    "," ANSWER "," ANSWER ","
    JSON({"id": "t", "role": "tool", "toolCallId": "c", "content": "ok"}) ","
    JSON({"id": "a", "role": "activity", "activityType": "y", "content": {"o": 1}})
    "], \"state\": " JSON({"a": [1], "b": 2}) "}";
/* clang-format on */

static agui_config *config;
static char skipped[32];

static void set_up(void) {
    config = agui_config_new();
}

static void tear_down(void) {
    agui_config_free(config);
}

static void note_skip(void *user, size_t reason, const char *detail) {
    (void)user;
    (void)detail;
    snprintf(skipped, sizeof skipped, "%s", agui_skip_reason_name(reason));
}

static agui_validator *new_validator(void) {
    static const agui_callbacks callbacks = {.on_skip = note_skip};
    skipped[0] = '\0';
    return agui_validator_new(config, AGUI_SOURCE_RECORDING, &callbacks, NULL);
}

static void feed(agui_validator *validator, const char *event) {
    agui_validator_feed_event(validator, event, strlen(event), 0);
}

static void send_request(agui_validator *validator) {
    agui_validator_request_body(validator, request, strlen(request));
    agui_validator_request_end(validator, 0);
}

static agui_validator *play(agui_validator *validator, size_t count) {
    agui_validator_keep_conversation(validator);
    send_request(validator);
    for (size_t i = 0; i < count; i++) {
        feed(validator, events[i]);
    }
    return validator;
}

static char *json_of(const agui_validator *validator) {
    return agui_validator_conversation(validator, AGUI_FORMAT_JSON, false);
}

/* Frees `json`. */
static void assert_is(char *json, const char *expected) {
    json_t *actual = json ? json_loads(json, JSON_REJECT_DUPLICATES, NULL) : NULL;
    json_t *wanted = json_loads(expected, 0, NULL);
    ck_assert_msg(json_equal(actual, wanted), "%s", json ? json : skipped);
    json_decref(actual);
    json_decref(wanted);
    agui_string_free(json);
}

static void assert_has(char *text, const char *part) {
    ck_assert_msg(text && strstr(text, part), "%.1000s", text ? text : skipped);
    agui_string_free(text);
}

START_TEST(it_is_kept_with_or_without_symptoms)
{
    agui_config_set_symptoms(config, _i == 1 ? "off" : "info");
    agui_config_set_profile(config, _i == 2 ? "0.x" : "auto");
    agui_validator *validator = play(new_validator(), COUNT_OF(events));
    assert_is(json_of(validator), held);
    agui_validator_free(validator);
}
END_TEST

START_TEST(it_can_be_read_between_events)
{
    agui_validator *validator = play(new_validator(), 2);
    assert_has(json_of(validator), "\"A\\n\"");
    for (size_t i = 2; i < COUNT_OF(events); i++) {
        feed(validator, events[i]);
        assert_has(agui_validator_conversation(validator, AGUI_FORMAT_TEXT, false), "│ A\n  │ B\n");
    }
    assert_is(json_of(validator), held);
    assert_has(agui_validator_conversation(validator, AGUI_FORMAT_TEXT, true), "\033[1muser");
    ck_assert_ptr_null(agui_validator_conversation(validator, AGUI_FORMAT_SARIF, false));
    agui_validator_free(validator);
}
END_TEST

START_TEST(it_is_not_kept_unless_asked_for_before_any_input)
{
    agui_validator *validator = new_validator();
    ck_assert_ptr_null(json_of(validator));
    if (_i) {
        send_request(validator);
    } else {
        feed(validator, START);
    }
    agui_validator_keep_conversation(validator);
    ck_assert_ptr_null(json_of(validator));
    agui_validator_free(validator);
}
END_TEST

START_TEST(any_limit_gives_all_of_it_or_nothing)
{
    static const struct {
        agui_limit limit;
        const char *reason;
    } cases[] = {{AGUI_LIMIT_CONVERSATION_BYTES, "conversation_size"},
                 {AGUI_LIMIT_EVENT_BYTES, "event_size"},
                 {AGUI_LIMIT_REQUEST_BYTES, "request_size"},
                 {AGUI_LIMIT_NESTING, "nesting"},
                 {AGUI_LIMIT_STATE_DEPTH, "state_depth"},
                 {AGUI_LIMIT_IDS, "ids"}};
    char *json = NULL;
    size_t value = 0;
    while (!json) {
        value += 1 + value / 200;
        ck_assert(agui_config_set_limit(config, cases[_i].limit, value));
        agui_validator *validator = play(new_validator(), COUNT_OF(events));
        json = json_of(validator);
        agui_validator_free(validator);
        if (!json) {
            ck_assert_str_eq(skipped, cases[_i].reason);
        }
    }
    ck_assert_uint_gt(value, 1);
    assert_is(json, held);
}
END_TEST

START_TEST(a_failed_allocation_gives_all_of_it_or_nothing)
{
    agui_format format = _i ? AGUI_FORMAT_TEXT : AGUI_FORMAT_JSON;
    agui_validator *validator = play(new_validator(), COUNT_OF(events));
    char *whole = agui_validator_conversation(validator, format, false);
    agui_validator_free(validator);
    int losses = 0;
    for (long failing = 0; allocations_left < 0; failing++) {
        validator = new_validator();
        allocations_left = failing;
        char *text = agui_validator_conversation(play(validator, COUNT_OF(events)), format, false);
        agui_validator_free(validator);
        losses += !text;
        if (text && strcmp(text, whole) != 0) {
            ck_abort_msg("another conversation when allocation %ld fails: %s", failing, text);
        }
        agui_string_free(text);
    }
    allocations_left = -1;
    ck_assert_int_gt(losses, 100);
    agui_string_free(whole);
}
END_TEST

/* An event with `size` blanks between its two parts. */
static void feed_large(agui_validator *validator, const char *before, size_t size,
                       const char *after) {
    char *event;
    ck_assert_int_gt(asprintf(&event, "%s%*s%s", before, (int)size, "", after), 0);
    feed(validator, event);
    free(event);
}

START_TEST(text_draws_on_the_shared_budget_and_gives_it_back)
{
    agui_budget *budget = agui_budget_new((size_t)1024 * KIB);
    agui_validator *validator = new_validator();
    ck_assert(agui_validator_use_budget(validator, budget));
    play(validator, 1);
    for (int i = 0; i < 1024; i++) {
        feed_large(validator, "{\"type\":\"TEXT_MESSAGE_CHUNK\",\"messageId\":\"n\",\"delta\":\"",
                   KIB, "\"}");
    }
    ck_assert_ptr_null(json_of(validator));
    ck_assert_str_eq(skipped, "memory_budget");
    agui_validator_free(validator);
    ck_assert_uint_eq(budget->used_bytes, 0);
    agui_budget_free(budget);
}
END_TEST

/* The limit bounds work too, so neither a copy for each patch nor their waste would fit. */
START_TEST(patches_cost_their_own_size_whether_they_apply_or_not)
{
    agui_config_set_limit(config, AGUI_LIMIT_CONVERSATION_BYTES, (size_t)1024 * KIB);
    agui_validator *validator = play(new_validator(), 1);
    feed_large(validator, "{\"type\":\"STATE_SNAPSHOT\",\"snapshot\":{\"n\":0,\"large\":\"",
               (size_t)200 * KIB, "\"}}");
    for (int i = 0; i < 4000; i++) {
        feed_large(validator,
                   "{\"type\":\"STATE_DELTA\",\"delta\":[{\"op\":\"add\",\"path\":\"/n\","
                   "\"value\":\"",
                   KIB, i % 2 ? "lost\"},{\"op\":\"remove\",\"path\":\"/absent\"}]}" : "kept\"}]}");
    }
    assert_has(json_of(validator), "kept\"");
    agui_validator_free(validator);
}
END_TEST

START_TEST(patches_that_ask_for_ever_more_work_meet_the_limit)
{
    agui_config_set_limit(config, AGUI_LIMIT_CONVERSATION_BYTES, (size_t)1024 * KIB);
    agui_validator *validator = play(new_validator(), 1);
    feed_large(validator, "{\"type\":\"STATE_SNAPSHOT\",\"snapshot\":{\"a\":\"", (size_t)100 * KIB,
               "\"}}");
    feed(validator, JSON({"type" : "STATE_DELTA", "delta" : []}));
    assert_has(json_of(validator), "\"a\"");
    for (int i = 0; i < 100; i++) {
        feed(validator, "{\"type\":\"STATE_DELTA\",\"delta\":[{\"op\":\"copy\",\"from\":\"/a\","
                        "\"path\":\"/b\"}]}");
    }
    ck_assert_ptr_null(json_of(validator));
    ck_assert_str_eq(skipped, "conversation_size");
    agui_validator_free(validator);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, it_is_kept_with_or_without_symptoms, 0, 3);
    tcase_add_test(tests, it_can_be_read_between_events);
    tcase_add_loop_test(tests, it_is_not_kept_unless_asked_for_before_any_input, 0, 2);
    tcase_add_loop_test(tests, any_limit_gives_all_of_it_or_nothing, 0, 6);
    tcase_add_loop_test(tests, a_failed_allocation_gives_all_of_it_or_nothing, 0, 2);
    tcase_add_test(tests, text_draws_on_the_shared_budget_and_gives_it_back);
    tcase_add_test(tests, patches_cost_their_own_size_whether_they_apply_or_not);
    tcase_add_test(tests, patches_that_ask_for_ever_more_work_meet_the_limit);
}
