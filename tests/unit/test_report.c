#include "support/suite.h"

#include <agui/validate.h>
#include <pthread.h>
#include <string.h>

static const char hostile[] = "<a b=\"&'\">\033[2J\r\n\x7f\xc2\x9b\xe2\x80\xae\xef\xbf\xbf\xff";

static agui_finding finding_of(const char *rule, agui_severity severity, int64_t event) {
    return (agui_finding){.rule = agui_rule_find(rule),
                          .severity = severity,
                          .message = "a message",
                          .event_index = event,
                          .related_event_index = -1,
                          .spec_url = "https://spec.example/",
                          .line = event + 1};
}

static void add(agui_report *report, const char *rule, agui_severity severity, int64_t event) {
    agui_finding finding = finding_of(rule, severity, event);
    agui_report_add_finding(report, &finding, NULL);
}

static void assert_holds(const agui_report *report, agui_format format, const char *part) {
    char *text = agui_report_render(report, format, false);
    ck_assert_msg(strstr(text, part), "no '%s' in: %.2000s", part, text);
    agui_string_free(text);
}

START_TEST(a_finding_is_two_lines)
{
    agui_finding finding = finding_of("AGUI101", AGUI_SEVERITY_ERROR, 12);
    char *text = agui_finding_render(&finding, NULL, AGUI_FORMAT_TEXT, false);
    ck_assert_str_eq(text, "✖ AGUI101  error   event 12   a message\n  ↳ https://spec.example/\n");
    agui_string_free(text);
    ck_assert_ptr_null(agui_finding_render(&finding, NULL, AGUI_FORMAT_SARIF, false));
}
END_TEST

START_TEST(a_flood_of_one_finding_hides_no_other_and_totals_stay_exact)
{
    agui_report *report = agui_report_new("run.jsonl", 2);
    for (int event = 0; event < 10; event++) {
        add(report, "AGUI105", AGUI_SEVERITY_WARNING, event);
    }
    add(report, "AGUI1102", AGUI_SEVERITY_WARNING, -1);
    add(report, "AGUI105", AGUI_SEVERITY_ERROR, 77);
    assert_holds(report, AGUI_FORMAT_TEXT, "AGUI1102  warning —  ");
    assert_holds(report, AGUI_FORMAT_TEXT, "event 77");
    assert_holds(report, AGUI_FORMAT_TEXT, "and 8 more findings\n\n1 error, 11 warnings, 0 info");
    assert_holds(report, AGUI_FORMAT_GROUPED, "events 0, 1, 2 (+8 more)");
    assert_holds(report, AGUI_FORMAT_JSON, "\"omittedDiagnostics\": 8");
    assert_holds(report, AGUI_FORMAT_JUNIT, "Findings not listed: 8.");
    agui_report_free(report);
}
END_TEST

START_TEST(the_verdict_follows_fail_on_and_max_warnings)
{
    agui_report *report = agui_report_new(NULL, 0);
    add(report, "AGUI903", AGUI_SEVERITY_INFO, 0);
    ck_assert(agui_report_passes(report, AGUI_SEVERITY_WARNING, 0));
    add(report, "AGUI105", AGUI_SEVERITY_WARNING, 0);
    ck_assert(agui_report_passes(report, AGUI_SEVERITY_ERROR, -1));
    ck_assert(agui_report_passes(report, AGUI_SEVERITY_ERROR, 1));
    ck_assert(!agui_report_passes(report, AGUI_SEVERITY_ERROR, 0));
    ck_assert(!agui_report_passes(report, AGUI_SEVERITY_WARNING, 5));
    add(report, "AGUI101", AGUI_SEVERITY_ERROR, 0);
    ck_assert(!agui_report_passes(report, AGUI_SEVERITY_ERROR, -1));
    ck_assert(agui_report_passes(report, AGUI_SEVERITY_OFF, 0));
    agui_report_free(report);
}
END_TEST

START_TEST(scenarios_are_a_table_in_which_a_failed_one_is_an_error)
{
    agui_report *first = agui_report_new(NULL, 0);
    agui_report_add_scenario(first, "first-turn", AGUI_SCENARIO_PASSED, NULL);
    agui_report_add_scenario(first, "état", AGUI_SCENARIO_FAILED, "AGUI302 <\033>");
    agui_report_add_scenario(first, "interrupt", AGUI_SCENARIO_NOT_EXERCISED, "none came");
    char *json = agui_report_render(first, AGUI_FORMAT_JSON, false);
    agui_report *report = agui_report_from_json(json, strlen(json), NULL);
    assert_holds(report, AGUI_FORMAT_SUMMARY,
                 "✔ first-turn  passed\n"
                 "✖ état        failed         AGUI302 <\\x1b>\n"
                 "– interrupt   not exercised  none came\n\n");
    assert_holds(report, AGUI_FORMAT_SARIF, "\"result\": \"not exercised\"");
    assert_holds(report, AGUI_FORMAT_JUNIT,
                 "tests=\"3\" failures=\"1\" errors=\"0\" skipped=\"1\"");
    assert_holds(report, AGUI_FORMAT_JUNIT, "\"failed: AGUI302 &lt;\\x1b&gt;\"");
    ck_assert(!agui_report_passes(report, AGUI_SEVERITY_ERROR, -1));
    ck_assert(agui_report_passes(report, AGUI_SEVERITY_OFF, -1));
    agui_string_free(json);
    agui_report_free(report);
    agui_report_free(first);
}
END_TEST

struct judged {
    agui_report *report;
    agui_validator *validator;
};

static void collect_current(void *user, const agui_finding *finding) {
    const struct judged *judged = user;
    agui_report_add_current(judged->report, judged->validator, finding, NULL);
}

START_TEST(a_report_with_a_baseline_and_files_is_rebuilt_from_its_json)
{
    static const agui_callbacks callbacks = {.on_finding = collect_current};
    static const char known[] =
        "{\"format\":\"agui-proxy-baseline\",\"version\":1}\n"
        "{\"rule\":\"AGUI003\",\"check\":\"RUN_NOT_TERMINATED\",\"step\":\"a\"}\n"
        "{\"rule\":\"AGUI003\",\"check\":\"STREAM_EMPTY\"}";
    static const char stream[] = "{\"type\":\"RUN_STARTED\",\"threadId\":\"t\",\"runId\":\"r\"}\n"
                                 "{\"type\":\"STEP_STARTED\",\"stepName\":\"a\"}\n";
    agui_config *config = agui_config_new();
    agui_baseline *baseline = agui_baseline_new((unsigned char[16]){0});
    ck_assert_ptr_null(agui_baseline_read(baseline, known, strlen(known), &(int64_t){0}));
    struct judged judged = {.report = agui_report_new("runs", 10)};
    judged.validator = agui_validator_new(config, AGUI_SOURCE_RECORDING, &callbacks, &judged);
    agui_report_use_baseline(judged.report, baseline);
    agui_report_begin_file(judged.report, "runs/a");
    agui_validator_use_baseline(judged.validator, baseline);
    agui_validator_feed(judged.validator, stream, strlen(stream), 0);
    agui_validator_finish(judged.validator, AGUI_ENDING_COMPLETE, 0);
    agui_report_add_validator(judged.report, judged.validator, NULL);

    char *json = agui_report_render(judged.report, AGUI_FORMAT_JSON, false);
    agui_report *rebuilt = agui_report_from_json(json, strlen(json), NULL);
    ck_assert(agui_report_passes(rebuilt, AGUI_SEVERITY_ERROR, 0));
    assert_holds(rebuilt, AGUI_FORMAT_TEXT, "in 1 file: 1 known, 1 new\n1 entry of the baseline");
    for (agui_format format = AGUI_FORMAT_TEXT; format <= AGUI_FORMAT_JUNIT; format++) {
        char *text = agui_report_render(judged.report, format, false);
        assert_holds(rebuilt, format, text);
        agui_string_free(text);
    }
    agui_string_free(json);
    agui_report_free(rebuilt);
    agui_report_free(judged.report);
    agui_validator_free(judged.validator);
    agui_baseline_free(baseline);
    agui_config_free(config);
}
END_TEST

START_TEST(no_two_junit_cases_have_one_name)
{
    agui_report *report = agui_report_new(NULL, 10);
    agui_finding finding = finding_of("AGUI003", AGUI_SEVERITY_ERROR, -1);
    agui_report_add_finding(report, &finding, "a #2");
    agui_report_add_finding(report, &finding, "a");
    agui_report_add_finding(report, &finding, "a");
    agui_report_add_finding(report, &finding, "a");
    assert_holds(report, AGUI_FORMAT_JUNIT, "in a #2 #2\"");
    assert_holds(report, AGUI_FORMAT_JUNIT, "in a #3\"");
    agui_report_free(report);
}
END_TEST

static void collect(void *report, const agui_finding *finding) {
    agui_report_add_finding(report, finding, "entry 0");
}

static agui_report *report_past_the_findings_limit(void) {
    static const agui_callbacks callbacks = {.on_finding = collect};
    static const char stream[] =
        "{\"type\":\"RUN_STARTED\",\"threadId\":\"t\",\"runId\":\"r\"}\n"
        "{\"type\":\"STATE_SNAPSHOT\",\"snapshot\":{}}\n"
        "{\"type\":\"TEXT_MESSAGE_END\",\"messageId\":\"\\u001b\"}\nnot\nJSON\n";
    agui_config *config = agui_config_new();
    ck_assert(agui_config_set_limit(config, AGUI_LIMIT_FINDINGS, 2));
    agui_report *report = agui_report_new("a b.jsonl", 10);
    agui_validator *v = agui_validator_new(config, AGUI_SOURCE_RECORDING, &callbacks, report);
    agui_validator_feed(v, stream, strlen(stream), 0);
    agui_validator_finish(v, AGUI_ENDING_COMPLETE, 0);
    agui_report_add_validator(report, v, "entry 0");
    agui_validator_free(v);
    agui_config_free(config);
    return report;
}

START_TEST(findings_that_the_validator_only_counted_are_in_the_totals)
{
    agui_report *report = report_past_the_findings_limit();
    assert_holds(report, AGUI_FORMAT_SUMMARY, "4 errors, 0 warnings, ");
    assert_holds(report, AGUI_FORMAT_SUMMARY, "exercised: agentic-chat, shared-state\n");
    assert_holds(report, AGUI_FORMAT_SUMMARY, "Not fully checked:\n  – entry 0: ");
    agui_report_free(report);
}
END_TEST

START_TEST(a_report_rebuilt_from_its_json_renders_the_same)
{
    agui_report *report = report_past_the_findings_limit();
    char *json = agui_report_render(report, AGUI_FORMAT_JSON, false);
    agui_report *rebuilt = agui_report_from_json(json, strlen(json), NULL);
    char *before = agui_report_render(report, _i, true);
    char *after = agui_report_render(rebuilt, _i, true);
    ck_assert(strcmp(before, after) == 0);
    agui_string_free(before);
    agui_string_free(after);
    agui_string_free(json);
    agui_report_free(rebuilt);
    agui_report_free(report);
}
END_TEST

static const char *const not_reports[][2] = {
    {"{", "not JSON"},
    {"[]", "no diagnostics"},
    {"{\"diagnostics\":[7]}", "no rule"},
    {"{\"diagnostics\":[{\"rule\":\"AGUI001\",\"severity\":\"off\"}]}", "valid severity"},
    {"{\"diagnostics\":[],\"summary\":{\"errors\":-1}}", "summary"},
};

START_TEST(other_json_is_refused_with_the_cause)
{
    const char *cause = "";
    const char *json = not_reports[_i][0];
    ck_assert_ptr_null(agui_report_from_json(json, strlen(json), &cause));
    ck_assert_msg(strstr(cause, not_reports[_i][1]), "%s", cause);
}
END_TEST

START_TEST(unchecked_input_is_never_clean)
{
    agui_report *report = agui_report_new(NULL, 1);
    assert_holds(report, AGUI_FORMAT_TEXT, "✔");
    for (int i = 0; i < 300; i++) {
        agui_report_add_unchecked(report, "no body", NULL);
    }
    assert_holds(report, AGUI_FORMAT_TEXT, "0 errors, 0 warnings, 0 info across 0 events");
    assert_holds(report, AGUI_FORMAT_TEXT, "and 100 more");
    assert_holds(report, AGUI_FORMAT_SARIF, "not fully checked: no body");
    assert_holds(report, AGUI_FORMAT_JUNIT, "<skipped message=\"no body\"/>");
    agui_report_free(report);
}
END_TEST

START_TEST(hostile_text_reaches_no_format_raw)
{
    agui_report *report = agui_report_new(hostile, 1);
    agui_finding finding = finding_of("AGUI101", AGUI_SEVERITY_ERROR, 0);
    finding.message = finding.event_type = finding.pointer = finding.run_id = hostile;
    agui_report_add_finding(report, &finding, hostile);
    agui_report_add_unchecked(report, hostile, hostile);
    char *text = agui_report_render(report, _i, false);
    ck_assert_ptr_null(strpbrk(text, "\033\r\xff\x9b\xae\xbf"));
    ck_assert(_i != AGUI_FORMAT_JUNIT || !strstr(text, "<a"));
    agui_string_free(text);
    agui_report_free(report);
}
END_TEST

static void *add_a_thousand(void *report) {
    for (int event = 0; event < 1000; event++) {
        add(report, "AGUI101", AGUI_SEVERITY_ERROR, event);
    }
    return NULL;
}

START_TEST(symptoms_stand_apart_from_notes_and_fail_nothing)
{
    agui_report *report = agui_report_new("run.jsonl", 2);
    for (int event = 0; event < 5; event++) {
        add(report, "AGUI105", AGUI_SEVERITY_INFO, event);
    }
    add(report, "AGUI2005", AGUI_SEVERITY_INFO, 5);
    add(report, "AGUI2005", AGUI_SEVERITY_INFO, 6);
    add(report, "AGUI2005", AGUI_SEVERITY_INFO, 7);
    ck_assert(agui_report_passes(report, AGUI_SEVERITY_WARNING, 0));
    assert_holds(report, AGUI_FORMAT_TEXT, "◆ AGUI2005  symptom event 6 ");
    assert_holds(report, AGUI_FORMAT_GROUPED, "5, 6, 7\n  ↳ https://spec.example/\nℹ AGUI105");
    assert_holds(report, AGUI_FORMAT_JUNIT, "<skipped message=\"symptom: a message");
    assert_holds(report, AGUI_FORMAT_SARIF, "\"text\": \"symptom: a message");
    assert_holds(report, AGUI_FORMAT_SARIF, "\"level\": \"warning");

    char *json = agui_report_render(report, AGUI_FORMAT_JSON, false);
    agui_report *rebuilt = agui_report_from_json(json, strlen(json), NULL);
    assert_holds(rebuilt, AGUI_FORMAT_SUMMARY, "8 info across 0 events\n◆ 3 symptoms");
    add(report, "AGUI2004", AGUI_SEVERITY_ERROR, 8);
    assert_holds(report, AGUI_FORMAT_TEXT, "✖ AGUI2004  symptom (error) event 8 ");
    agui_report_free(rebuilt);
    agui_string_free(json);
    agui_report_free(report);
}
END_TEST

START_TEST(threads_may_add_while_one_renders)
{
    agui_report *report = agui_report_new(NULL, 500);
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) {
        ck_assert_int_eq(pthread_create(&threads[i], NULL, add_a_thousand, report), 0);
        assert_holds(report, AGUI_FORMAT_JUNIT, "</testsuites>");
    }
    for (size_t i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
    }
    assert_holds(report, AGUI_FORMAT_SUMMARY, "4000 errors");
    agui_report_free(report);
}
END_TEST

void add_tests(TCase *tests) {
    enum { FORMAT_COUNT = AGUI_FORMAT_JUNIT + 1 };
    tcase_add_test(tests, a_finding_is_two_lines);
    tcase_add_test(tests, a_flood_of_one_finding_hides_no_other_and_totals_stay_exact);
    tcase_add_test(tests, the_verdict_follows_fail_on_and_max_warnings);
    tcase_add_test(tests, scenarios_are_a_table_in_which_a_failed_one_is_an_error);
    tcase_add_test(tests, a_report_with_a_baseline_and_files_is_rebuilt_from_its_json);
    tcase_add_test(tests, no_two_junit_cases_have_one_name);
    tcase_add_test(tests, findings_that_the_validator_only_counted_are_in_the_totals);
    tcase_add_loop_test(tests, a_report_rebuilt_from_its_json_renders_the_same, 0, FORMAT_COUNT);
    tcase_add_loop_test(tests, other_json_is_refused_with_the_cause, 0,
                        sizeof not_reports / sizeof not_reports[0]);
    tcase_add_test(tests, symptoms_stand_apart_from_notes_and_fail_nothing);
    tcase_add_test(tests, unchecked_input_is_never_clean);
    tcase_add_loop_test(tests, hostile_text_reaches_no_format_raw, 0, FORMAT_COUNT);
    tcase_add_test(tests, threads_may_add_while_one_renders);
}
