/* Events that repeat within one read take a short cut, which must change no verdict. */
#include "core/base/slice.h"
#include "support/scenario.h"
#include "support/suite.h"

#include <stdlib.h>

static const char *const shapes[] = {
    "{\"type\":\"TEXT_MESSAGE_START\",\"messageId\":\"m\",\"role\":\"assistant\"}",
    "{\"type\":\"TEXT_MESSAGE_CONTENT\",\"messageId\":\"m\"}",
    "{\"type\":\"TEXT_MESSAGE_CONTENT\",\"messageId\":\"m\",\"subagentRunId\":\"s\"}",
    "{\"type\":\"TEXT_MESSAGE_CONTENT\",\"messageId\":\"m\",\"extra\":1}",
    "{\"type\":\"TEXT_MESSAGE_CONTENT\",\"messageId\":7}",
    "{\"type\":\"TEXT_MESSAGE_CHUNK\",\"messageId\":\"m\"}",
    "{\"type\":\"TEXT_MESSAGE_END\",\"messageId\":\"m\"}",
    "{\"type\":\"TOOL_CALL_START\",\"toolCallId\":\"c\",\"toolCallName\":\"f\"}",
    "{\"type\":\"TOOL_CALL_ARGS\",\"toolCallId\":\"c\"}",
    "{\"type\":\"TOOL_CALL_CHUNK\",\"toolCallId\":\"c\",\"toolCallName\":\"f\"}",
    "{\"type\":\"TOOL_CALL_END\",\"toolCallId\":\"c\"}",
    "{\"type\":\"REASONING_MESSAGE_CONTENT\",\"messageId\":\"m\"}",
    "{\"type\":\"THINKING_TEXT_MESSAGE_CONTENT\"}",
    "{\"type\":\"text_message_content\",\"messageId\":\"m\"}",
    "{\"type\":\"RUN_STARTED\",\"threadId\":\"t\",\"runId\":\"r\"}",
    "{\"type\":\"RUN_FINISHED\",\"threadId\":\"t\",\"runId\":\"r\"}",
};
static const char *const deltas[] = {"", "{", "}", "word", "\"\n\u00e9"};
static const json_int_t timestamps[] = {1798200000000, 1798200000001, 5, 0, 99999999999999999};

#define PICK(items, dice) ((items)[(size_t)rand_r(dice) % COUNT_OF(items)])

static void add_row(json_t *stream, const char *shape, unsigned *dice) {
    bool has_delta = !strstr(shape, "START") && !strstr(shape, "END") && !strstr(shape, "RUN_");
    bool has_timestamp = rand_r(dice) % 2;
    for (int left = has_delta ? 1 + rand_r(dice) % 6 : 1; left; left--) {
        json_t *event = json_loads(shape, 0, NULL);
        if (has_timestamp) {
            json_object_set_new(event, "timestamp", json_integer(PICK(timestamps, dice)));
        }
        if (has_delta) {
            json_object_set_new(event, "delta", json_string(PICK(deltas, dice)));
        }
        json_array_append_new(stream, event);
    }
}

START_TEST(rows_of_like_events_are_judged_as_they_are_one_by_one)
{
    for (unsigned seed = 1; seed <= 300; seed++) {
        unsigned dice = seed;
        json_t *scenario = json_pack("{s[]}", "stream");
        json_t *stream = json_object_get(scenario, "stream");
        add_row(stream, shapes[COUNT_OF(shapes) - 2], &dice);
        for (int row = 0; row < 12; row++) {
            add_row(stream, PICK(shapes, &dice), &dice);
        }
        json_t *joined = scenario_play(scenario, (struct scenario_way){"1.0", SPLIT_JOINED, 0, 0});
        json_t *apart = scenario_play(scenario, (struct scenario_way){"1.0", SPLIT_BYTES, 0, 0});
        ck_assert_msg(scenario_agree("the report", apart, joined), "seed %u", seed);
        json_decref(joined);
        json_decref(apart);
        json_decref(scenario);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, rows_of_like_events_are_judged_as_they_are_one_by_one);
}
