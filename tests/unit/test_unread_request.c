/* A request that was not read in full causes no false alarm, and what it hid is called skipped. */
#include "core/base/slice.h"
#include "support/suite.h"

#include <agui/validate.h>

#define REQUEST(run, messages)                                                                     \
    "{\"threadId\":\"t\",\"runId\":\"" run "\",\"messages\":[" messages "]}"
#define EVENT(type, run, rest)                                                                     \
    "data: {\"type\":\"" type "\",\"threadId\":\"t\",\"runId\":\"" run "\"" rest "}\n\n"
#define RUN(run, outcome) EVENT("RUN_STARTED", run, "") EVENT("RUN_FINISHED", run, outcome)
#define INTERRUPT                                                                                  \
    ",\"outcome\":{\"type\":\"interrupt\",\"interrupts\":[{\"id\":\"i\",\"reason\":\"x\"}]}"
#define USER_MESSAGE(id) "{\"id\":\"" id "\",\"role\":\"user\",\"content\":\"\"}"

/* Notes whether a rule was reported, and whether a limit made it skipped. */
struct watch {
    const char *rule;
    bool reported;
    bool skipped;
};

static void note_finding(void *context, const agui_finding *finding) {
    struct watch *watch = context;
    watch->reported |= strcmp(finding->rule->id, watch->rule) == 0;
}

static void note_skipped(void *context, const agui_rule *rule, const char *reason) {
    struct watch *watch = context;
    watch->skipped |= strcmp(rule->id, watch->rule) == 0 && strstr(reason, "max-ids");
}

struct exchange {
    const char *request;
    const char *response;
    bool is_answered_early; /* the response comes before the request has ended */
};

static struct watch play(const agui_config *config, agui_threads *threads, const char *rule,
                         struct exchange exchange) {
    static const agui_callbacks callbacks = {.on_finding = note_finding};
    struct watch watch = {.rule = rule};
    agui_validator *v = agui_validator_new(config, AGUI_SOURCE_TRAFFIC, &callbacks, &watch);
    agui_validator_use_threads(v, threads, 0);
    agui_validator_request_head(v, "POST", "/", "application/json", NULL, NULL);
    agui_validator_request_body(v, exchange.request, strlen(exchange.request));
    if (!exchange.is_answered_early) {
        agui_validator_request_end(v, 0);
    }
    agui_validator_response_head(v, 200, "text/event-stream", NULL, false, 0);
    agui_validator_feed(v, exchange.response, strlen(exchange.response), 0);
    agui_validator_finish(v, AGUI_ENDING_COMPLETE, 0);
    agui_validator_skipped(v, note_skipped, &watch);
    agui_validator_free(v);
    return watch;
}

static const unsigned char key[16];
static const struct exchange asks = {REQUEST("1", ""), RUN("1", INTERRUPT), false};

static const struct exchange overtaken[] = {
    {"", RUN("2", ""), true},
    {"", "data: {\"error\":\"x\"}\n\n", true},
    {"{\"threadId\":\"t\",\"runI", RUN("2", ""), true},
    {"{\"threadId\":\"t\",\"runI", "", true},
};

START_TEST(a_request_that_its_response_overtakes_may_have_resumed_the_thread)
{
    bool has_unread_turn = _i < (int)COUNT_OF(overtaken);
    agui_config *config = agui_config_new();
    agui_threads *threads = agui_threads_new(1, 1, key);
    play(config, threads, "", asks);
    if (has_unread_turn) {
        play(config, threads, "", overtaken[_i]);
    }
    struct exchange next = {REQUEST("3", ""), RUN("3", ""), false};
    ck_assert(play(config, threads, "AGUI1703", next).reported == !has_unread_turn);
    agui_threads_free(threads);
    agui_config_free(config);
}
END_TEST

static const char *const rules_on_request_ids[] = {"AGUI1702", "AGUI1703", "AGUI1704", "AGUI1804"};

START_TEST(a_request_with_too_many_ids_has_its_rules_listed_as_skipped)
{
    agui_config *config = agui_config_new();
    agui_threads *threads = agui_threads_new(1, 1, key);
    play(config, threads, "", asks);
    ck_assert(agui_config_set_limit(config, AGUI_LIMIT_IDS, 1));
    struct exchange next = {REQUEST("2", USER_MESSAGE("a") "," USER_MESSAGE("b")), RUN("2", ""),
                            false};
    ck_assert(play(config, threads, rules_on_request_ids[_i], next).skipped);
    agui_threads_free(threads);
    agui_config_free(config);
}
END_TEST

static void count_skip(void *count, size_t reason, const char *detail) {
    *(int *)count += detail && strcmp(agui_skip_reason_name(reason), "request_size") == 0;
}

START_TEST(a_request_that_is_too_large_names_its_thread_wherever_it_is_cut)
{
    static const char request[] = REQUEST("1", "");
    static const agui_callbacks callbacks = {.on_skip = count_skip};
    agui_config *config = agui_config_new();
    ck_assert(agui_config_set_limit(config, AGUI_LIMIT_REQUEST_BYTES, 20));
    for (size_t cut = 0; cut < strlen(request); cut++) {
        int skips = 0;
        agui_validator *v = agui_validator_new(config, AGUI_SOURCE_TRAFFIC, &callbacks, &skips);
        agui_validator_request_body(v, request, cut);
        agui_validator_request_body(v, request + cut, strlen(request) - cut);
        agui_validator_request_end(v, 0);
        agui_validator_response_head(v, 200, "text/html", NULL, false, 0);
        ck_assert_int_eq(skips, 1);
        agui_validator_free(v);
    }
    agui_config_free(config);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_request_that_is_too_large_names_its_thread_wherever_it_is_cut);
    tcase_add_loop_test(tests, a_request_that_its_response_overtakes_may_have_resumed_the_thread, 0,
                        COUNT_OF(overtaken) + 1);
    tcase_add_loop_test(tests, a_request_with_too_many_ids_has_its_rules_listed_as_skipped, 0,
                        COUNT_OF(rules_on_request_ids));
}
