/* A2UI at its extremes: deep graphs on a small stack, long lists, and every memory limit. */
#include "core/a2ui/list.h"
#include "core/exchange/exchange.h"
#include "support/suite.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHAIN_LENGTH = 100000, SMALL_STACK_BYTES = 256 * 1024 };

/* Written with ' for ". */
#define CREATE "{'version':'1.0','createSurface':{'surfaceId':'s','catalogId':'own'}}"
#define BATCH(components)                                                                          \
    "{'version':'1.0','updateComponents':{'surfaceId':'s','components':[" components "]}}"
#define BASIC_CREATE                                                                               \
    "{'version':'1.0','createSurface':{'surfaceId':'s','catalogId':"                               \
    "'https://a2ui.org/specification/v1_0/catalogs/basic/catalog.json'}}"
#define DATA(path, value)                                                                          \
    "{'version':'1.0','updateDataModel':{'surfaceId':'s','path':'" path "','value':" value "}}"
#define ROWS(binding)                                                                              \
    BATCH("{'id':'root','component':'List','children':{'componentId':'row','path':'/rows'}},"      \
          "{'id':'row','component':'Text','text':{'@path':'" binding "'}}")
#define RUN(type) "{'type':'RUN_" type "','threadId':'t','runId':'r','timestamp':1}"
#define ACTIVITY(type, rest)                                                                       \
    "{'type':'ACTIVITY_" type "','messageId':'a','activityType':'a2ui-surface'," rest "}"
#define SNAPSHOT(messages) ACTIVITY("SNAPSHOT", "'content':{'a2ui_operations':[" messages "]}")
#define DELTA(op, path, value)                                                                     \
    ACTIVITY("DELTA",                                                                              \
             "'patch':[{'op':'" op "','path':'/a2ui_operations/" path "','value':" value "}]")

struct trial {
    agui_config *config;
    agui_validator *validator;
    size_t findings[RULE_COUNT];
    size_t skips;
    size_t work_skips;
};

static void count_finding(void *trial, const agui_finding *finding) {
    ((struct trial *)trial)->findings[finding->rule->index]++;
}

static void count_skip(void *trial, size_t reason, const char *detail) {
    ((struct trial *)trial)->skips += detail && reason == SKIP_A2UI_SIZE;
    ((struct trial *)trial)->work_skips += reason == SKIP_A2UI_WORK;
}

static void trial_begin(struct trial *trial, size_t max_bytes) {
    static const agui_callbacks callbacks = {.on_finding = count_finding, .on_skip = count_skip};
    *trial = (struct trial){.config = agui_config_new()};
    ck_assert(!max_bytes || agui_config_set_limit(trial->config, AGUI_LIMIT_A2UI_BYTES, max_bytes));
    trial->validator = agui_validator_new(trial->config, AGUI_SOURCE_RECORDING, &callbacks, trial);
}

static __attribute__((format(printf, 2, 3))) void send(struct trial *trial, const char *format,
                                                       ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0) {
        abort();
    }
    for (char *quote = text; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    agui_validator_feed_event(trial->validator, text, (size_t)size, 0);
    free(text);
}

/* Returns how many warnings and errors there were. */
static uint64_t trial_end(struct trial *trial) {
    agui_validator_finish(trial->validator, AGUI_ENDING_COMPLETE, 0);
    const agui_summary *summary = agui_validator_summary(trial->validator);
    uint64_t alarms = summary->errors + summary->warnings;
    agui_validator_free(trial->validator);
    agui_config_free(trial->config);
    return alarms;
}

static const struct chain {
    const char *root;
    const char *last;
    enum rule rule;
} chains[] = {
    {"'child':'c0'", "'component':'Card','child':'gone'", RULE_MISSING_CHILD},
    {"'child':'c0'", "'component':'Card','child':'root'", RULE_COMPONENT_CYCLE},
    {"'child':'c0'", "'component':'Text','text':{'@path':'name'}", RULE_JSON_POINTER},
    {"'children':[]", "'component':'Divider'", RULE_UNREACHABLE_COMPONENT},
};

static void *play_chain(void *context) {
    const struct chain *chain = context;
    struct trial trial;
    trial_begin(&trial, 0);
    send(&trial, CREATE);
    send(&trial, BATCH("{'id':'root','component':'Card',%s}"), chain->root);
    for (int i = 0; i < CHAIN_LENGTH; i++) {
        send(&trial, BATCH("{'id':'c%d','component':'Card','child':'c%d'}"), i, i + 1);
    }
    send(&trial, BATCH("{'id':'c%d',%s}"), CHAIN_LENGTH, chain->last);
    bool found_alone = trial_end(&trial) == 1 && trial.findings[chain->rule] == 1 && !trial.skips;
    return found_alone ? context : NULL;
}

static bool succeeds_on_a_small_stack(void *(*play)(void *), void *context) {
    pthread_attr_t attributes;
    pthread_t thread;
    void *result = NULL;
    ck_assert_int_eq(pthread_attr_init(&attributes), 0);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, play, context), 0);
    ck_assert_int_eq(pthread_join(thread, &result), 0);
    pthread_attr_destroy(&attributes);
    return result != NULL;
}

START_TEST(a_long_chain_is_judged_to_its_end_on_a_small_stack)
{ ck_assert(succeeds_on_a_small_stack(play_chain, (void *)&chains[_i])); }
END_TEST

START_TEST(a_binding_is_found_below_deep_nesting)
{
    enum { DEPTH = 400 };
    char open[DEPTH + 1] = "";
    char close[DEPTH + 1] = "";
    memset(open, '[', DEPTH);
    memset(close, ']', DEPTH);
    struct trial trial;
    trial_begin(&trial, 0);
    send(&trial, CREATE);
    send(&trial, BATCH("{'id':'root','component':'Text','text':%s{'@path':'a'}%s}"), open, close);
    ck_assert_uint_eq(trial_end(&trial), 1);
    ck_assert_uint_eq(trial.findings[RULE_JSON_POINTER], 1);
}
END_TEST

START_TEST(edits_past_the_patch_credit_are_judged_when_the_run_ends)
{
    enum { COMPONENTS = 2000 };
    struct trial trial;
    trial_begin(&trial, 0);
    send(&trial, RUN("STARTED"));
    send(&trial, SNAPSHOT(CREATE "," BATCH("{'id':'root','component':'Card','child':'c0'}")));
    for (int i = 0; i < COMPONENTS; i++) {
        send(&trial,
             DELTA("add", "1/updateComponents/components/-",
                   "{'id':'c%d','component':'Card','child':'c%d'}"),
             i, i + 1);
    }
    send(&trial, DELTA("add", "-", CREATE));
    ck_assert_int_lt(trial.validator->groups.a2ui.state->patch_credit_bytes, 0);
    send(&trial, RUN("FINISHED"));
    ck_assert_uint_eq(trial_end(&trial), 2);
    ck_assert_uint_eq(trial.findings[RULE_DUPLICATE_SURFACE], 1);
    ck_assert_uint_eq(trial.findings[RULE_MISSING_CHILD], 1);
}
END_TEST

START_TEST(patches_that_keep_shifting_a_long_list_end_in_a_skip)
{
    enum { MAX_BYTES = 4 << 20, MESSAGES = 10000 };
    struct trial trial;
    trial_begin(&trial, MAX_BYTES);
    send(&trial, RUN("STARTED"));
    send(&trial, SNAPSHOT(""));
    for (int i = 0; i < MESSAGES; i++) {
        send(&trial, DELTA("add", "0", "{'callFunction':{}}"));
    }
    send(&trial, RUN("FINISHED"));
    ck_assert_uint_eq(trial_end(&trial), 0);
    ck_assert_uint_eq(trial.skips, 1);
}
END_TEST

START_TEST(what_is_replaced_or_deleted_gives_its_memory_back)
{
    enum { ROUNDS = 2000, MAX_BYTES = 8192 };
    struct trial bare;
    struct trial carried;
    trial_begin(&bare, MAX_BYTES);
    trial_begin(&carried, MAX_BYTES);
    send(&bare, CREATE);
    send(&carried, RUN("STARTED"));
    for (int i = 0; i < ROUNDS; i++) {
        send(&bare, BATCH("{'id':'root','component':'Text','text':'%d'}"), i);
        send(&carried, SNAPSHOT(CREATE "," BATCH("{'id':'root','component':'Divider'}")));
    }
    for (int i = 0; i < ROUNDS; i++) {
        send(&bare, BATCH("{'id':'c%d','component':'Divider'}"), i);
        send(&bare, "{'version':'1.0','deleteSurface':{'surfaceId':'s'}}");
        send(&bare, CREATE);
    }
    send(&carried, RUN("FINISHED"));
    ck_assert_uint_eq(trial_end(&bare) + trial_end(&carried), 0);
    ck_assert_uint_eq(bare.skips + carried.skips, 0);
}
END_TEST

/* The record of where its messages came from keeps the size that it once had. */
START_TEST(a_list_that_patches_empty_stays_charged_and_can_fill_again)
{
    enum { MESSAGES = 200 };
    size_t emptied_bytes[2];
    struct trial trial;
    trial_begin(&trial, 0);
    send(&trial, RUN("STARTED"));
    send(&trial, SNAPSHOT(""));
    for (size_t round = 0; round < COUNT_OF(emptied_bytes); round++) {
        for (int i = 0; i < MESSAGES; i++) {
            send(&trial, DELTA("add", "-", "{'callFunction':{}}"));
        }
        for (int i = 0; i < MESSAGES; i++) {
            send(&trial,
                 ACTIVITY("DELTA", "'patch':[{'op':'remove','path':'/a2ui_operations/0'}]"));
        }
        emptied_bytes[round] = trial.validator->groups.a2ui.state->used_bytes;
    }
    ck_assert_uint_ge(emptied_bytes[0], MESSAGES * sizeof(struct origin));
    ck_assert_uint_eq(emptied_bytes[1], emptied_bytes[0]);
    send(&trial, RUN("FINISHED"));
    ck_assert_uint_eq(trial_end(&trial), 0);
}
END_TEST

static void send_healthy_run(struct trial *trial) {
    send(trial, RUN("STARTED"));
    send(trial, "{'type':'TOOL_CALL_CHUNK','toolCallId':'c','toolCallName':'render_a2ui','delta':'"
                "{\\'surfaceId\\':\\'s\\',\\'components\\':[{\\'id\\':\\'x\\'}]}'}");
    send(trial, "{'type':'TOOL_CALL_CHUNK','toolCallId':'d','toolCallName':'render_a2ui','delta':'"
                "{\\'surfaceId\\':\\'s\\',\\'components\\':[{\\'id\\':\\'root\\',"
                "\\'component\\':\\'Divider\\'}]}'}");
    send(trial, "{'type':'TOOL_CALL_RESULT','toolCallId':'d','messageId':'m','content':'"
                "{\\'a2ui_operations\\':[{\\'deleteSurface\\':{}}]}'}");
    send(trial, SNAPSHOT(CREATE "," BATCH("{'id':'root','component':'Card','child':'a'}")));
    send(trial, DELTA("add", "1", BATCH("{'id':'a','component':'Divider'}")));
    send(trial, DELTA("add", "-", BATCH("{'id':'a','component':'Row','children':['b','c']}")));
    send(trial, DELTA("add", "-", BATCH("{'id':'b','component':'A'},{'id':'c','component':'A'}")));
    send(trial, RUN("FINISHED"));
}

START_TEST(no_memory_limit_causes_a_false_alarm)
{
    struct trial trial = {.skips = 1};
    size_t max_bytes = 1;
    for (; trial.skips; max_bytes += 16) {
        trial_begin(&trial, max_bytes);
        send_healthy_run(&trial);
        if (trial_end(&trial)) {
            ck_abort_msg("an alarm at a limit of %zu bytes", max_bytes);
        }
    }
    ck_assert_uint_gt(max_bytes, 2000);
    ck_assert_uint_eq(trial.findings[RULE_MISSING_ROOT], 1);
}
END_TEST

START_TEST(no_limit_on_schemas_causes_a_false_alarm)
{
    struct trial trial = {.skips = 1};
    size_t max_bytes = 2048;
    for (; trial.skips || trial.work_skips; max_bytes += 64) {
        trial_begin(&trial, max_bytes);
        send(&trial, BASIC_CREATE);
        send(&trial, BATCH("{'id':'root','component':'CheckBox','label':'a','value':true,"
                           "'accessibility':{'label':'b'},'checks':[{'condition':{'@call':'email',"
                           "'args':{'value':{'@path':'/a'}}}}]}"));
        if (trial_end(&trial) || trial.findings[RULE_UNKNOWN_COMPONENT]) {
            ck_abort_msg("an alarm at a limit of %zu bytes", max_bytes);
        }
    }
    ck_assert_uint_gt(max_bytes, 10000);
}
END_TEST

static void *play_nested_calls(void *context) {
    struct buffer value = buffer_with_limit(SIZE_MAX);
    size_t depth = *(size_t *)context;
    for (size_t i = 0; i < 2 * depth + 1; i++) {
        buffer_append(&value, i < depth    ? SLICE("{'@call':'not','args':{'value':")
                              : i == depth ? SLICE("7")
                                           : SLICE("}}"));
    }
    struct trial trial;
    trial_begin(&trial, 0);
    send(&trial, BASIC_CREATE);
    send(&trial, BATCH("{'id':'root','component':'CheckBox','label':'a','value':%.*s}"),
         (int)value.size, value.data);
    buffer_fini(&value);
    bool is_judged = depth <= 25;
    return trial_end(&trial) == is_judged && trial.work_skips == !is_judged ? context : NULL;
}

START_TEST(nested_calls_are_judged_as_deep_as_the_renderer_goes_and_then_skipped)
{
    static size_t depths[] = {25, 1000};
    ck_assert(succeeds_on_a_small_stack(play_nested_calls, &depths[_i]));
}
END_TEST

START_TEST(replaced_data_gives_its_memory_back)
{
    struct trial trial;
    trial_begin(&trial, 32768);
    send(&trial, CREATE);
    send(&trial, ROWS("/name"));
    for (int i = 0; i < 20000; i++) {
        send(&trial, DATA("/rows/0", "{'name':%d}"), i);
        send(&trial, DATA("/key%d", "1"), i);
        send(&trial, DATA("/key%d", "null"), i);
    }
    ck_assert_uint_eq(trial_end(&trial) + trial.skips + trial.work_skips, 0);
    ck_assert_uint_eq(trial.findings[RULE_AGUI2023], 1);
}
END_TEST

START_TEST(data_past_the_limit_stops_only_the_symptoms)
{
    struct trial trial;
    trial_begin(&trial, 32768);
    send(&trial, CREATE);
    send(&trial, ROWS("/name"));
    for (int i = 0; i < 2000; i++) {
        send(&trial, DATA("/rows/%d", "{'name':'a name of some length'}"), i);
    }
    send(&trial, BATCH("{'id':'stray','component':'Divider'}"));
    ck_assert_uint_eq(trial_end(&trial), 1);
    ck_assert_uint_eq(trial.skips, 1);
    ck_assert_uint_eq(trial.findings[RULE_AGUI2023], 0);
}
END_TEST

/* Each level has two templates over the same items, so the renderer would draw 2^40 rows. */
START_TEST(templates_that_multiply_end_in_a_skip)
{
    enum { LEVELS = 40 };
    char open[LEVELS + 1] = "";
    char close[LEVELS + 1] = "";
    memset(open, '[', LEVELS);
    memset(close, ']', LEVELS);
    struct trial trial;
    trial_begin(&trial, 0);
    send(&trial, CREATE);
    send(&trial, DATA("/rows", "%s%s"), open, close);
    send(&trial,
         BATCH("{'id':'root','component':'List','children':{'componentId':'two','path':'/rows'}},"
               "{'id':'two','component':'Row','children':['a','b']},"
               "{'id':'a','component':'List','children':{'componentId':'two','path':'.'}},"
               "{'id':'b','component':'List','children':{'componentId':'two','path':'.'}}"));
    ck_assert_uint_eq(trial_end(&trial), 0);
    ck_assert_uint_eq(trial.work_skips, 1);
}
END_TEST

/* Each comparison of two long names costs as much as many lookups. */
START_TEST(the_search_for_near_names_is_paid_for)
{
    enum { NAMES = 200 };
    struct trial trial;
    trial_begin(&trial, 0);
    send(&trial, CREATE);
    send(&trial, BATCH("{'id':'root','component':'Any','links':'all'}"));
    struct buffer bindings = buffer_with_limit(SIZE_MAX);
    for (int i = 0; i < NAMES; i++) {
        char binding[96];
        send(&trial, DATA("/x%060d", "1"), i);
        snprintf(binding, sizeof binding, "{'@path':'/y%060d'},", NAMES + i);
        buffer_append(&bindings, slice_of(binding));
    }
    send(&trial, BATCH("{'id':'all','component':'Any','texts':[%.*s1]}"), (int)bindings.size,
         bindings.data);
    buffer_fini(&bindings);
    ck_assert_uint_eq(trial_end(&trial), 0);
    ck_assert_uint_eq(trial.work_skips, 1);
}
END_TEST

START_TEST(a_stream_without_a2ui_allocates_nothing_for_it)
{
    static const char request[] =
        "{\"threadId\":\"t\",\"runId\":\"r\",\"messages\":[{\"id\":\"u\",\"role\":\"user\","
        "\"content\":\"What are a2ui_operations?\"}],\"forwardedProps\":{},\"context\":[]}";
    struct trial trial;
    trial_begin(&trial, 0);
    agui_validator_request_body(trial.validator, request, strlen(request));
    agui_validator_request_end(trial.validator, 0);
    send(&trial, RUN("STARTED"));
    send(&trial, "{'type':'TOOL_CALL_CHUNK','toolCallId':'c','toolCallName':'f','delta':'{}'}");
    send(&trial, "{'type':'TOOL_CALL_RESULT','toolCallId':'c','messageId':'m','content':'{}'}");
    send(&trial, "{'type':'ACTIVITY_SNAPSHOT','messageId':'a','activityType':'x','content':{}}");
    send(&trial, RUN("FINISHED"));
    ck_assert_ptr_null(trial.validator->groups.a2ui.state);
    ck_assert_uint_eq(trial_end(&trial), 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_long_chain_is_judged_to_its_end_on_a_small_stack, 0,
                        (int)COUNT_OF(chains));
    tcase_add_test(tests, a_binding_is_found_below_deep_nesting);
    tcase_add_test(tests, edits_past_the_patch_credit_are_judged_when_the_run_ends);
    tcase_add_test(tests, patches_that_keep_shifting_a_long_list_end_in_a_skip);
    tcase_add_test(tests, what_is_replaced_or_deleted_gives_its_memory_back);
    tcase_add_test(tests, a_list_that_patches_empty_stays_charged_and_can_fill_again);
    tcase_add_test(tests, no_memory_limit_causes_a_false_alarm);
    tcase_add_test(tests, no_limit_on_schemas_causes_a_false_alarm);
    tcase_add_loop_test(
        tests, nested_calls_are_judged_as_deep_as_the_renderer_goes_and_then_skipped, 0, 2);
    tcase_add_test(tests, replaced_data_gives_its_memory_back);
    tcase_add_test(tests, data_past_the_limit_stops_only_the_symptoms);
    tcase_add_test(tests, templates_that_multiply_end_in_a_skip);
    tcase_add_test(tests, the_search_for_near_names_is_paid_for);
    tcase_add_test(tests, a_stream_without_a2ui_allocates_nothing_for_it);
}
