/* Plays spec/fixtures and tests/scenarios, and holds the fixtures to the catalog. */
#include "core/base/slice.h"
#include "support/scenario.h"
#include "support/suite.h"
#include <agui/validate.h>

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static json_t *catalog;
static glob_t fixture_files;
static glob_t scenario_files;

static void fixture_path(char path[PATH_MAX], const agui_rule *rule) {
    snprintf(path, PATH_MAX, SOURCE_DIR "/spec/fixtures/%s.json", rule->id);
}

static json_t *load_fixture(const agui_rule *rule) {
    char path[PATH_MAX];
    fixture_path(path, rule);
    return scenario_load(path);
}

static const char *check_name(const agui_rule *rule, size_t position) {
    const json_t *entry = json_array_get(json_object_get(catalog, "rules"), rule->index);
    return scenario_text(json_array_get(json_object_get(entry, "checks"), position), "name", "");
}

static bool expects_rule(const json_t *scenario, const agui_rule *rule) {
    size_t index;
    json_t *line;
    json_array_foreach(json_object_get(scenario, "expect"), index, line) {
        struct slice rest = slice_of(json_string_value(line));
        if (slice_is(slice_split(&rest, ' '), rule->id)) {
            return true;
        }
    }
    return false;
}

/* Findings do not name their check, so this compares all that a check decides. */
static bool fits_check(const json_t *finding, const agui_check *check) {
    agui_column profile = AGUI_COLUMN_0X;
    while (strcmp(agui_column_name(profile), scenario_text(finding, "profile", "")) != 0) {
        profile++;
    }
    json_t *expected = json_deep_copy(finding);
    json_object_update_new(
        expected,
        json_pack("{ss ss ss sb ss}", "rule", check->rule->id, "severity",
                  agui_severity_name(check->severity[profile]), "blames",
                  agui_blame_name(check->blames), "breaksClient", check->breaks_client, "specUrl",
                  profile == AGUI_COLUMN_0X ? check->rule->spec_url_0x : check->spec_url));
    bool fits = json_equal(expected, finding);
    json_decref(expected);
    return fits;
}

static bool reaches_check(const json_t *scenario, const agui_check *check) {
    const char *usual = check->severity[AGUI_COLUMN_UNDECLARED] ? "auto"
                        : check->severity[AGUI_COLUMN_1_0]      ? "1.0"
                                                                : "0.x";
    struct scenario_way way = {.profile = scenario_text(scenario, "profile", usual)};
    json_t *report = scenario_play(scenario, way);
    bool reached = false;
    size_t index;
    json_t *finding;
    json_array_foreach(json_object_get(report, "findings"), index, finding) {
        reached |= fits_check(finding, check);
    }
    json_decref(report);
    return reached;
}

START_TEST(fixture_gives_its_findings)
{
    const agui_rule *rule = agui_rule_at(_i);
    char path[PATH_MAX];
    fixture_path(path, rule);
    ck_assert_msg(scenario_file_holds(path, rule->id), "%s does not hold", path);
}
END_TEST

START_TEST(rule_has_failing_corrected_and_legal_scenarios)
{
    static const char *const groups[] = {"failing", "corrected", "legal"};
    const agui_rule *rule = agui_rule_at(_i);
    json_t *fixture = load_fixture(rule);
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        const json_t *group = json_object_get(fixture, groups[i]);
        ck_assert_msg(json_array_size(group) > 0, "%s has no %s scenario", rule->id, groups[i]);
        size_t index;
        json_t *scenario;
        json_array_foreach(group, index, scenario) {
            ck_assert_msg(expects_rule(scenario, rule) == (i == 0), "%s: \"%s\" is not %s",
                          rule->id, scenario_text(scenario, "about", ""), groups[i]);
        }
    }
    json_decref(fixture);
}
END_TEST

START_TEST(every_check_is_reached)
{
    const agui_rule *rule = agui_rule_at(_i);
    json_t *fixture = load_fixture(rule);
    const json_t *failing = json_object_get(fixture, "failing");
    size_t claimed = 0;
    for (size_t position = 0; position < rule->check_count; position++) {
        const char *name = check_name(rule, position);
        size_t before = claimed;
        size_t index;
        json_t *scenario;
        json_array_foreach(failing, index, scenario) {
            if (strcmp(scenario_text(scenario, "check", check_name(rule, 0)), name) == 0) {
                ck_assert_msg(reaches_check(scenario, rule->checks[position]), "\"%s\" misses %s",
                              scenario_text(scenario, "about", ""), name);
                claimed++;
            }
        }
        ck_assert_msg(claimed > before, "%s: no failing scenario is for %s", rule->id, name);
    }
    ck_assert_msg(claimed == json_array_size(failing), "%s: unknown \"check\"", rule->id);
    json_decref(fixture);
}
END_TEST

START_TEST(every_fixture_has_a_rule)
{
    ck_assert_uint_eq(fixture_files.gl_pathc, agui_rule_count());
    ck_assert_uint_gt(scenario_files.gl_pathc, 0);
}
END_TEST

START_TEST(scenarios_give_their_findings)
{
    const char *path = scenario_files.gl_pathv[_i];
    ck_assert_msg(scenario_file_holds(path, NULL), "%s does not hold", path);
}
END_TEST

START_TEST(runner_notices_a_wrong_expectation)
{
    static const char *const wrong[] = {
        "{\"expect\": []}",
        "{\"expect\": [\"AGUI003 warning at -1\"]}",
        "{\"expect\": [\"AGUI003 error at 0\"]}",
        "{\"expect\": [\"AGUI003 error at -1 /type\"]}",
        "{\"outcome\": \"success\"}",
        "{\"mentions\": [\"no such words\"]}",
        "{\"skipped\": {\"AGUI003\": true}}",
    };
    int errors = dup(STDERR_FILENO);
    ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr));
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        json_t *scenario = json_pack("{ss ss s[s]}", "about", "An empty body", "profile", "auto",
                                     "expect", "AGUI003 error at -1");
        ck_assert(scenario_holds(scenario, NULL));
        json_object_update_new(scenario, json_loads(wrong[i], 0, NULL));
        ck_assert_msg(!scenario_holds(scenario, NULL), "%s went unnoticed", wrong[i]);
        json_decref(scenario);
    }
    /* A report of leaks comes at the exit, and must be seen. */
    ck_assert_int_eq(dup2(errors, STDERR_FILENO), STDERR_FILENO);
    close(errors);
}
END_TEST

void add_tests(TCase *tests) {
    catalog = json_load_file(SOURCE_DIR "/spec/catalog.json", 0, NULL);
    glob(SOURCE_DIR "/spec/fixtures/*.json", 0, NULL, &fixture_files);
    glob(SOURCE_DIR "/tests/scenarios/*.json", 0, NULL, &scenario_files);
    int rules = (int)agui_rule_count();
    tcase_add_loop_test(tests, fixture_gives_its_findings, 0, rules);
    tcase_add_loop_test(tests, rule_has_failing_corrected_and_legal_scenarios, 0, rules);
    tcase_add_loop_test(tests, every_check_is_reached, 0, rules);
    tcase_add_test(tests, every_fixture_has_a_rule);
    tcase_add_loop_test(tests, scenarios_give_their_findings, 0, (int)scenario_files.gl_pathc);
    tcase_add_test(tests, runner_notices_a_wrong_expectation);
}
