/* The command agui-validate, on a host in memory. The program's tests cover what `check` shares. */
#include "core/base/slice.h"
#include "support/pretend_host.h"
#include "support/suite.h"

#include <jansson.h>

#define STARTED "{\"type\":\"RUN_STARTED\",\"threadId\":\"t\",\"runId\":\"r\",\"timestamp\":1}"
#define STRAY "{\"type\":\"TEXT_MESSAGE_CONTENT\",\"messageId\":\"m\",\"delta\":\"a\"}"
#define FINISHED "{\"type\":\"RUN_FINISHED\",\"threadId\":\"t\",\"runId\":\"r\"}"
#define BROKEN STARTED "\n" STRAY "\n" FINISHED "\n"
#define BROKEN_SSE "data: " STARTED "\n\ndata: " STRAY "\n\ndata: " FINISHED "\n\n"
#define URL "http://agent.test/run?key=secret"

static struct pretend_host pretence;
static agui_host host;
static agui_command *command;

static int start(const char *const arguments[]) {
    size_t count = 0;
    while (arguments[count]) {
        count++;
    }
    agui_command_free(command);
    pretence.output[0] = pretence.errors[0] = '\0';
    host = pretend_host(&pretence);
    command = agui_command_new(&host, false);
    ck_assert_ptr_nonnull(command);
    int status = agui_command_start(command, count, arguments);
    ck_assert_int_eq(pretence.open_files, 0);
    return status;
}

#define START(...) start((const char *const[]){__VA_ARGS__, NULL})
#define ASSERT_HAS(text, part) ck_assert_msg(strstr(text, part), "no '%s' in: %s", part, text)

static void forget_all(void) {
    agui_command_free(command);
    command = NULL;
    memset(&pretence, 0, sizeof pretence);
}

static const char *const forms[] = {
    BROKEN,
    "\xEF\xBB\xBF\r\n" STARTED "\r\n\r\n" STRAY "\r\n" FINISHED,
    BROKEN_SSE,
    "[\n" STARTED ",\n" STRAY ",\n" FINISHED "\n]",
    "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n" BROKEN_SSE,
    "{\"kind\":\"event\",\"connId\":1,\"event\":" STARTED "}\n"
    "{\"kind\":\"event\",\"connId\":1,\"event\":" STRAY "}\n"
    "{\"kind\":\"event\",\"connId\":1,\"event\":" FINISHED "}\n",
};

START_TEST(each_form_gives_the_same_finding)
{
    pretend_put(&pretence, "-", forms[_i]);
    ck_assert_int_eq(START("-", "--json"), 1);
    json_t *report = json_loads(pretence.output, 0, NULL);
    const char *rule = NULL;
    int index = 0;
    ck_assert_msg(json_unpack(report, "{s[{ss si}!]}", "diagnostics", "rule", &rule, "eventIndex",
                              &index) == 0,
                  "%s", pretence.output);
    ck_assert_str_eq(rule, "AGUI101");
    ck_assert_int_eq(index, 1);
    json_decref(report);
    ck_assert_int_eq(START("-", "--off=AGUI101"), 0);
}
END_TEST

START_TEST(a_folder_is_read_in_the_order_of_names)
{
    const char *const paths[] = {
        "in/z.jsonl",         "in/b/one",    "in/a.sse",    "in/.hidden",
        "in/README",          "in/notes.MD", "in/old.sse~", "in/tsconfig.app.json",
        "in/node_modules/one"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        pretend_put(&pretence, paths[i], i < 3 ? BROKEN : "no recording");
    }
    ck_assert_int_eq(START("in", "in/a.sse"), 1);
    ck_assert_str_eq(pretence.errors, "");
    ASSERT_HAS(pretence.output, "3 errors");
    ck_assert(strstr(pretence.output, "in/a.sse") < strstr(pretence.output, "in/b/one"));
    ck_assert(strstr(pretence.output, "in/b/one") < strstr(pretence.output, "in/z.jsonl"));
}
END_TEST

START_TEST(a_baseline_lets_its_findings_pass)
{
    pretend_put(&pretence, "run", BROKEN);
    ck_assert_int_eq(START("run", "--write-baseline", "known"), 0);
    ck_assert_str_eq(pretence.errors, "wrote: known, with 1 entry\n");
    ck_assert_int_eq(START("run", "--baseline", "known", "--sarif-file", "log"), 0);
    ASSERT_HAS(pretend_find(&pretence, "log")->text, "AGUI101");
    ck_assert_int_eq(START("run", "--json-file", "run"), 2);
    ck_assert_str_eq(pretend_find(&pretence, "run")->text, BROKEN);
}
END_TEST

START_TEST(no_failure_of_the_host_hides_a_finding_or_loses_a_file)
{
    unsigned refusals = 0;
    for (unsigned call = 1; call == 1 || pretence.calls >= pretence.failing_call; call++) {
        forget_all();
        pretend_put(&pretence, "in/run", BROKEN);
        pretend_put(&pretence, "known", "");
        pretend_put(&pretence, "request", "{\"threadId\":\"t\",\"runId\":\"r\",\"messages\":[]}");
        pretence.failing_call = call;
        int status =
            START("in", "--request=request", "--write-baseline=known", "--json-file=report");
        ck_assert_str_eq(pretend_find(&pretence, "in/run")->text, BROKEN);
        const char *known = pretend_find(&pretence, "known")->text;
        if (status == 2) {
            ASSERT_HAS(pretence.errors, "error: ");
            refusals++;
        } else {
            ASSERT_HAS(pretend_find(&pretence, "report")->text, "AGUI101");
        }
        ck_assert(strstr(known, "AGUI101") || (status == 2 && !*known));
    }
    ck_assert_uint_gt(refusals, 10);
}
END_TEST

static const struct {
    const char *argument;
    const char *complaint;
} refused[] = {
    {"--json", "a target is required"},
    {"--scenarios=all", "unknown flag --scenarios"},
    {"--config=proxy.json", "unknown flag --config"},
    {"--max-warnings=many", "\"many\" is not a whole number"},
    {"missing\033[2J", "missing\\x1b[2J: cannot read it: The host says no"},
    {"http://me:secret@agent.test/", "in an Authorization header"},
    {"http://me:se/cret@agent.test/", "its port is not a number"},
    {"http://me:se?cret@agent.test/", "its port is not a number"},
    {"http://[::1]:secret/", "its port is not a number"},
    {"http://agent.test:65536/secret", "its port is above 65535"},
    {"http://[::1]:18446744073709551696?secret", "its port is above 65535"},
    {"http:///secret", "it has no host"},
    {"http://agent.test/a secret", "it has white space"},
};

START_TEST(bad_usage_names_its_cause_and_no_secret)
{
    ck_assert_int_eq(START(refused[_i].argument), 2);
    ASSERT_HAS(pretence.errors, refused[_i].complaint);
    ck_assert_ptr_null(strstr(pretence.errors, "cret"));
    ck_assert_str_eq(pretence.output, "");
}
END_TEST

START_TEST(the_help_has_only_flags_that_it_takes)
{
    ck_assert_int_eq(START("--help"), 0);
    ASSERT_HAS(pretence.output, "--max-warnings N");
    ck_assert(!strstr(pretence.output, "--scenarios") && !strstr(pretence.output, "AGUI_PROXY"));
}
END_TEST

START_TEST(a_url_is_left_to_the_host)
{
    pretend_put(&pretence, "request", "{\"threadId\":\"t\",\"runId\":\"r\",\"messages\":[]}");
    ck_assert_int_eq(START("http://[::1]:65535"), AGUI_COMMAND_CALLS);
    ck_assert_int_eq(START(URL, "--header=accept: */*", "--timeout=1.5", "--request=request"),
                     AGUI_COMMAND_CALLS);
    ck_assert_str_eq(
        agui_command_call(command),
        "{\"url\":\"" URL
        "\",\"headers\":[[\"accept\",\"*/*\"],[\"Content-Type\",\"application/json\"],"
        "[\"User-Agent\",\"agui-validate\"]],\"timeoutMs\":1500.0,\"keepaliveWindowMs\":30000.0,"
        "\"stallWindowMs\":30000.0}");
    struct slice body = {0};
    body.data = agui_command_body(command, &body.size);
    ck_assert(slice_is(body, pretend_find(&pretence, "request")->text));
    agui_validator *validator = agui_command_validator(command);
    agui_validator_request_end(validator, 0);
    agui_validator_response_head(validator, 200, "text/event-stream", NULL, false, 0);
    agui_validator_feed(validator, BROKEN_SSE, strlen(BROKEN_SSE), 0);
    ASSERT_HAS(pretence.output, "AGUI101");
    ck_assert_int_eq(agui_command_finish(command, 200, NULL, false, 0), 1);
}
END_TEST

static const struct {
    int status;
    const char *error;
    bool has_timed_out;
    const char *complaint;
} unanswered[] = {
    {0, "refused", false, "error: http://agent.test/run: no response: refused\n"},
    {0, NULL, true, "error: http://agent.test/run: no response within the --timeout of 2 s\n"},
    {503, NULL, false, "error: http://agent.test/run: the response has status 503"},
};

START_TEST(a_call_without_a_stream_is_trouble)
{
    ck_assert_int_eq(START(URL, "--timeout=2"), AGUI_COMMAND_CALLS);
    ck_assert_int_eq(agui_command_finish(command, unanswered[_i].status, unanswered[_i].error,
                                         unanswered[_i].has_timed_out, 0),
                     2);
    ASSERT_HAS(pretence.errors, unanswered[_i].complaint);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, forget_all);
    tcase_add_loop_test(tests, each_form_gives_the_same_finding, 0, COUNT_OF(forms));
    tcase_add_test(tests, a_folder_is_read_in_the_order_of_names);
    tcase_add_test(tests, a_baseline_lets_its_findings_pass);
    tcase_add_test(tests, no_failure_of_the_host_hides_a_finding_or_loses_a_file);
    tcase_add_loop_test(tests, bad_usage_names_its_cause_and_no_secret, 0, COUNT_OF(refused));
    tcase_add_test(tests, the_help_has_only_flags_that_it_takes);
    tcase_add_test(tests, a_url_is_left_to_the_host);
    tcase_add_loop_test(tests, a_call_without_a_stream_is_trouble, 0, COUNT_OF(unanswered));
}
