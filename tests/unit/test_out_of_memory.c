/* Fails each of the core's own allocations in turn. The link wraps the allocator for our code
 * alone, since jansson does not survive a failed allocation. */
#include "core/base/slice.h"
#include "support/suite.h"
#include <agui/validate.h>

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
#define FRAME(...) "data: " #__VA_ARGS__ "\n\n"

/* clang-format off */
static const char request[] = JSON({"threadId": "t", "runId": "r", "state": {"a~": 1}, "extra": 1,
    "tools": [{"name": "ask", "description": ""}],
    "messages": [{"id": "u\n", "role": "user", "content": "Hi\n", "encryptedValue": "e"}]});

static const char healthy[] =
    FRAME({"type": "RUN_STARTED", "threadId": "t", "runId": "r"})
    FRAME({"type": "SUBAGENT_STARTED", "subagentRunId": "s", "name": "n"})
    FRAME({"type": "STEP_STARTED", "stepName": "plan", "subagentRunId": "s"})
    FRAME({"type": "TEXT_MESSAGE_CHUNK", "messageId": "m\t", "delta": "a", "subagentRunId": "s"})
    FRAME({"type": "TEXT_MESSAGE_CHUNK", "delta": "b"})
    FRAME({"type": "STEP_FINISHED", "stepName": "plan", "subagentRunId": "s"})
    FRAME({"type": "SUBAGENT_FINISHED", "subagentRunId": "s"})
    FRAME({"type": "TOOL_CALL_START", "toolCallId": "c", "toolCallName": "f", "parentMessageId": "p"})
    FRAME({"type": "TOOL_CALL_ARGS", "toolCallId": "c", "delta": "{\"a\":"})
    FRAME({"type": "TOOL_CALL_ARGS", "toolCallId": "c", "delta": "1}"})
    FRAME({"type": "TOOL_CALL_END", "toolCallId": "c"})
    FRAME({"type": "TOOL_CALL_RESULT", "toolCallId": "c", "messageId": "c1", "content": ""})
    FRAME({"type": "STATE_DELTA", "delta": [{"op": "move", "from": "/a~0", "path": "/b\n"}]})
    FRAME({"type": "STATE_DELTA", "delta": [{"op": "replace", "path": "/b\n", "value": "\n"}]})
    FRAME({"type": "ACTIVITY_SNAPSHOT", "messageId": "a", "activityType": "x", "content": {"a": 1}})
    FRAME({"type": "ACTIVITY_DELTA", "messageId": "a", "activityType": "x",
           "patch": [{"op": "remove", "path": "/a"}]})
    FRAME({"type": "RUN_FINISHED", "threadId": "t", "runId": "r",
           "outcome": {"type": "interrupt", "interrupts": [{"id": "i", "reason": "x"}]}});
/* clang-format on */

static void count_skip(void *skips, size_t reason, const char *detail) {
    *(int *)skips += detail && strcmp(agui_skip_reason_name(reason), "out_of_memory") == 0;
}

static void play(agui_validator *validator, agui_threads *threads) {
    enum { READ_BYTES = 50 };
    agui_validator_use_threads(validator, threads, 0);
    agui_validator_request_body(validator, request, strlen(request));
    agui_validator_request_end(validator, 0);
    agui_validator_response_head(validator, 200, "text/event-stream", NULL, false, 0);
    for (size_t at = 0; at < strlen(healthy); at += READ_BYTES) {
        agui_validator_feed(validator, healthy + at, strnlen(healthy + at, READ_BYTES), 0);
    }
    agui_validator_finish(validator, AGUI_ENDING_COMPLETE, 0);
}

START_TEST(a_failed_allocation_causes_no_false_alarm)
{
    static const agui_callbacks callbacks = {.on_skip = count_skip};
    agui_config *config = agui_config_new();
    int skips = 0;
    for (long failing = 0; allocations_left < 0; failing++) {
        agui_threads *threads = agui_threads_new(1, 1, (const unsigned char[16]){0});
        agui_validator *validator =
            agui_validator_new(config, AGUI_SOURCE_TRAFFIC, &callbacks, &skips);
        allocations_left = failing;
        play(validator, threads);
        const agui_summary *summary = agui_validator_summary(validator);
        uint64_t alarms = summary->errors + summary->warnings;
        agui_validator_free(validator);
        agui_threads_free(threads);
        if (alarms) {
            ck_abort_msg("an alarm when allocation %ld fails", failing);
        }
    }
    allocations_left = -1;
    ck_assert_int_gt(skips, 20);
    agui_config_free(config);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_failed_allocation_causes_no_false_alarm);
}
