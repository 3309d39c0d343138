/* Thread memory holds a request against the right exchange, or against none. */
#include "base/slice.h"
#include "support/suite.h"

#include <agui/validate.h>
#include <stdio.h>

#define INTERRUPT                                                                                  \
    ",\"outcome\":{\"type\":\"interrupt\",\"interrupts\":[{\"id\":\"i\",\"reason\":\"x\"}]}"

static agui_config *config;
static agui_threads *threads;

static void set_up(size_t max_threads) {
    static const unsigned char key[16];
    config = agui_config_new();
    threads = agui_threads_new(max_threads, 1000, key);
}

static void tear_down(void) {
    agui_threads_free(threads);
    agui_config_free(config);
}

struct rules {
    char ids[128];
};

static void note_client_fault(void *user, const agui_finding *finding) {
    struct rules *rules = user;
    size_t used = strlen(rules->ids);
    if (finding->blames == AGUI_BLAME_CLIENT) {
        snprintf(rules->ids + used, sizeof rules->ids - used, "%s ", finding->rule->id);
    }
}

/* A run that resumes nothing and ends in an interrupt. Returns the client's faults. */
static struct rules play(const char *agent) {
    static const agui_callbacks callbacks = {.on_finding = note_client_fault};
    static const char request[] = "{\"threadId\":\"t\",\"runId\":\"r\",\"messages\":[]}";
    static const char response[] =
        "data: {\"type\":\"RUN_STARTED\",\"threadId\":\"t\",\"runId\":\"r\"}\n\n"
        "data: {\"type\":\"RUN_FINISHED\",\"threadId\":\"t\",\"runId\":\"r\"" INTERRUPT "}\n\n";
    struct rules rules = {""};
    agui_validator *v = agui_validator_new(config, AGUI_SOURCE_TRAFFIC, &callbacks, &rules);
    agui_validator_use_threads(v, threads, 0);
    agui_validator_name_agent(v, agent);
    agui_validator_request_body(v, request, strlen(request));
    agui_validator_request_end(v, 0);
    agui_validator_response_head(v, 200, "text/event-stream", NULL, false, 0);
    agui_validator_feed(v, response, strlen(response), 0);
    agui_validator_finish(v, AGUI_ENDING_COMPLETE, 0);
    agui_validator_free(v);
    return rules;
}

START_TEST(each_agent_has_its_own_threads)
{
    static const char *const agents[] = {"a", "b", "", NULL};
    set_up(COUNT_OF(agents));
    for (size_t i = 0; i < 2 * COUNT_OF(agents); i++) {
        struct rules found = play(agents[i % COUNT_OF(agents)]);
        ck_assert_str_eq(found.ids, i < COUNT_OF(agents) ? "" : "AGUI1002 AGUI1703 ");
    }
    tear_down();
}
END_TEST

START_TEST(agents_share_one_limit)
{
    set_up(1);
    play("a");
    play("b");
    struct rules found = play("a");
    ck_assert_str_eq(found.ids, "");
    tear_down();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_agent_has_its_own_threads);
    tcase_add_test(tests, agents_share_one_limit);
}
