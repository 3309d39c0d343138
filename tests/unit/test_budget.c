/* The memory budget that validators share. */
#include "core/base/slice.h"
#include "core/exchange/exchange.h"
#include "support/scenario.h"
#include "support/suite.h"

#include <agui/validate.h>
#include <brotli/encode.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

enum { KIB = 1024, MIB = 1024 * KIB };

static glob_t files;

static bool has_like(const json_t *findings, const json_t *wanted) {
    size_t index;
    json_t *finding;
    json_array_foreach(findings, index, finding) {
        if (json_equal(json_object_get(finding, "rule"), json_object_get(wanted, "rule"))) {
            return true;
        }
    }
    return false;
}

static void starve(const json_t *scenario) {
    struct scenario_way way = {scenario_text(scenario, "profile", "auto"), SPLIT_RANDOM, 1, 0};
    json_t *fed = scenario_play(scenario, way);
    for (way.spare_bytes = 2 * KIB; way.spare_bytes < 16 * KIB; way.spare_bytes += 2 * KIB + 100) {
        json_t *starved = scenario_play(scenario, way);
        size_t index;
        json_t *finding;
        json_array_foreach(json_object_get(starved, "findings"), index, finding) {
            ck_assert_msg(has_like(json_object_get(fed, "findings"), finding) ||
                              slice_is(slice_of(scenario_text(finding, "severity", "")), "info"),
                          "with %zu bytes, \"%s\" draws %s", way.spare_bytes,
                          scenario_text(scenario, "about", ""), scenario_text(finding, "rule", ""));
        }
        json_decref(starved);
    }
    json_decref(fed);
}

START_TEST(a_spent_budget_causes_no_false_alarm)
{
    json_t *file = scenario_load(files.gl_pathv[_i]);
    const char *name;
    json_t *group;
    json_object_foreach(file, name, group) {
        size_t index;
        json_t *scenario;
        json_array_foreach(group, index, scenario) {
            starve(scenario);
        }
    }
    json_decref(file);
}
END_TEST

struct tenant {
    agui_validator *validator;
    const char *skipped;
};

static void note_skip(void *tenant, size_t reason, const char *detail) {
    (void)detail;
    ((struct tenant *)tenant)->skipped = agui_skip_reason_name(reason);
}

static void feed(const struct tenant *tenant, const char *json) {
    agui_validator_feed_event(tenant->validator, json, strlen(json), 0);
}

static void open_with_state(struct tenant *tenant, const agui_config *config, agui_budget *budget,
                            int state_bytes) {
    static const agui_callbacks callbacks = {.on_skip = note_skip};
    *tenant = (struct tenant){agui_validator_new(config, AGUI_SOURCE_RECORDING, &callbacks, tenant),
                              NULL};
    ck_assert(agui_validator_use_budget(tenant->validator, budget));
    char *snapshot = NULL;
    ck_assert_int_gt(
        asprintf(&snapshot, "{\"type\":\"STATE_SNAPSHOT\",\"snapshot\":\"%*s\"}", state_bytes, ""),
        0);
    feed(tenant, "{\"type\":\"RUN_STARTED\",\"threadId\":\"t\",\"runId\":\"r\"}");
    feed(tenant, snapshot);
    free(snapshot);
}

START_TEST(large_exchanges_leave_room_for_small_ones_and_give_theirs_back)
{
    agui_config *config = agui_config_new();
    agui_budget *budget = agui_budget_new((size_t)8 * MIB);
    struct tenant tenants[4];
    open_with_state(&tenants[0], config, budget, 5 * MIB + MIB / 2);
    open_with_state(&tenants[1], config, budget, 2 * MIB);
    open_with_state(&tenants[2], config, budget, MIB - 64 * KIB);
    ck_assert_pstr_eq(tenants[0].skipped, NULL);
    ck_assert_pstr_eq(tenants[1].skipped, "memory_budget");
    ck_assert_pstr_eq(tenants[2].skipped, NULL);

    feed(&tenants[0], "{\"type\":\"STATE_SNAPSHOT\",\"snapshot\":{}}");
    ck_assert_uint_lt(agui_budget_used(budget), MIB);
    open_with_state(&tenants[3], config, budget, 2 * MIB);
    ck_assert_pstr_eq(tenants[3].skipped, NULL);

    for (size_t i = 0; i < COUNT_OF(tenants); i++) {
        agui_validator_free(tenants[i].validator);
    }
    ck_assert_uint_eq(agui_budget_used(budget), 0);
    agui_budget_free(budget);
    agui_config_free(config);
}
END_TEST

static void open_with_request(struct tenant *tenant, const agui_config *config, agui_budget *budget,
                              int state_bytes) {
    static const agui_callbacks callbacks = {.on_skip = note_skip};
    *tenant =
        (struct tenant){agui_validator_new(config, AGUI_SOURCE_TRAFFIC, &callbacks, tenant), NULL};
    char *request = NULL;
    int size = asprintf(&request,
                        "{\"threadId\":\"t\",\"runId\":\"r\",\"messages\":[],\"state\":[\"%*s\"]}",
                        state_bytes, "");
    ck_assert_int_gt(size, 0);
    if (agui_validator_use_budget(tenant->validator, budget)) {
        agui_validator_request_body(tenant->validator, request, (size_t)size);
        agui_validator_request_end(tenant->validator, 0);
        agui_validator_response_head(tenant->validator, 200, "text/event-stream", NULL, false, 0);
        feed(tenant, "{\"type\":\"RUN_STARTED\",\"threadId\":\"t\",\"runId\":\"r\"}");
        feed(tenant, "{\"type\":\"TEXT_MESSAGE_CHUNK\",\"messageId\":\"m\",\"delta\":\"Hi\"}");
        feed(tenant, "{\"type\":\"STATE_DELTA\",\"delta\":"
                     "[{\"op\":\"add\",\"path\":\"/-\",\"value\":1}]}");
    }
    free(request);
}

static const int neighbour_bytes[] = {9 * KIB, 20 * KIB, 42 * KIB, 200 * KIB, 900 * KIB};

START_TEST(neighbours_of_any_size_leave_room_for_chat)
{
    enum { REFUSED_NEIGHBOURS = 30, CHATS = 60 };
    static struct tenant tenants[4000];
    agui_config *config = agui_config_new();
    agui_budget *budget = agui_budget_new((size_t)32 * MIB);
    size_t count = 0;
    for (int refused = 0; refused < REFUSED_NEIGHBOURS; count++) {
        ck_assert_uint_lt(count + CHATS, COUNT_OF(tenants));
        open_with_request(&tenants[count], config, budget, neighbour_bytes[_i]);
        refused += tenants[count].skipped != NULL;
    }
    for (int chat = 0; chat < CHATS; chat++, count++) {
        open_with_request(&tenants[count], config, budget, 0);
        ck_assert_pstr_eq(tenants[count].skipped, NULL);
        ck_assert(agui_validator_summary(tenants[count].validator)->validated);
    }
    while (count) {
        agui_validator_free(tenants[--count].validator);
    }
    agui_budget_free(budget);
    agui_config_free(config);
}
END_TEST

/* A window that was refused is not charged, so it must not stay. */
START_TEST(a_decoder_is_freed_once_its_body_is_skipped)
{
    static const uint8_t text[4 * MIB];
    uint8_t packed[16 * KIB];
    size_t size = sizeof packed;
    ck_assert(BrotliEncoderCompress(2, 22, BROTLI_MODE_GENERIC, sizeof text, text, &size, packed));
    agui_config *config = agui_config_new();
    agui_budget *budget = agui_budget_new(MIB);
    agui_validator *validator = agui_validator_new(config, AGUI_SOURCE_ENDPOINT, NULL, NULL);
    ck_assert(agui_validator_use_budget(validator, budget));
    agui_validator_response_head(validator, 200, "text/event-stream", "br", false, 0);
    agui_validator_feed(validator, packed, size, 0);
    ck_assert_str_eq(agui_validator_summary(validator)->reason, "memory_budget");
    ck_assert_ptr_null(validator->body.decompressor);
    agui_validator_free(validator);
    agui_budget_free(budget);
    agui_config_free(config);
}
END_TEST

START_TEST(activities_that_a_snapshot_replaces_give_their_memory_back)
{
    agui_config *config = agui_config_new();
    agui_budget *budget = agui_budget_new((size_t)64 * KIB);
    struct tenant tenant;
    open_with_state(&tenant, config, budget, 0);
    for (int i = 0; i < 2000; i++) {
        feed(&tenant, "{\"type\":\"MESSAGES_SNAPSHOT\",\"messages\":[{\"id\":\"a\","
                      "\"role\":\"activity\",\"activityType\":\"plan\",\"content\":{}}]}");
    }
    ck_assert_pstr_eq(tenant.skipped, NULL);
    agui_validator_free(tenant.validator);
    agui_budget_free(budget);
    agui_config_free(config);
}
END_TEST

START_TEST(a_validator_that_was_refused_gathers_no_request)
{
    agui_config *config = agui_config_new();
    agui_budget *budget = agui_budget_new((size_t)4 * KIB);
    agui_validator *validator = agui_validator_new(config, AGUI_SOURCE_TRAFFIC, NULL, NULL);
    ck_assert(!agui_validator_use_budget(validator, budget));
    agui_validator_request_body(validator, "{}", 2);
    ck_assert_uint_eq(agui_budget_used(budget), 0);
    agui_validator_free(validator);
    agui_budget_free(budget);
    agui_config_free(config);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, activities_that_a_snapshot_replaces_give_their_memory_back);
    tcase_add_test(tests, a_validator_that_was_refused_gathers_no_request);
    tcase_add_test(tests, a_decoder_is_freed_once_its_body_is_skipped);
    tcase_add_loop_test(tests, neighbours_of_any_size_leave_room_for_chat, 0,
                        COUNT_OF(neighbour_bytes));
    glob(SOURCE_DIR "/spec/fixtures/*.json", 0, NULL, &files);
    glob(SOURCE_DIR "/tests/scenarios/*.json", GLOB_APPEND, NULL, &files);
    tcase_add_loop_test(tests, a_spent_budget_causes_no_false_alarm, 0, (int)files.gl_pathc);
    tcase_add_test(tests, large_exchanges_leave_room_for_small_ones_and_give_theirs_back);
}
