/* A limit may keep a rule from firing, but the rule must then be listed as skipped. */
#include "core/base/slice.h"
#include "support/scenario.h"
#include "support/suite.h"
#include <agui/validate.h>

#include <glob.h>
#include <stdlib.h>

/* Above this, no limit is met by any but the few fixtures that are about size. */
enum { LOOSEST_VALUE = 8000 };

/* The full sweep takes minutes under the sanitizer. That build still tightens each limit on each
 * scenario, but under one profile, drawn with a seed. */
#ifdef __SANITIZE_ADDRESS__
static const bool draws_a_profile = true;
#else
static const bool draws_a_profile = false;
#endif

static glob_t files;

static bool has_rule(const json_t *findings, const char *rule) {
    size_t index;
    json_t *finding;
    json_array_foreach(findings, index, finding) {
        if (slice_is(slice_of(scenario_text(finding, "rule", "")), rule)) {
            return true;
        }
    }
    return false;
}

/* A rule that is skipped cannot have been reported by any step. */
static void drop_deadlines(json_t *stream) {
    for (size_t i = json_array_size(stream); i-- > 0;) {
        if (slice_is(slice_of(json_string_value(json_array_get(json_array_get(stream, i), 0))),
                     "reported")) {
            json_array_remove(stream, i);
        }
    }
}

static json_t *play_under(const json_t *scenario, const char *profile, const char *limit,
                          size_t value) {
    json_t *limited = json_deep_copy(scenario);
    json_t *limits = json_pack("{sI}", limit, (json_int_t)value);
    json_object_update_missing(limits, json_object_get(limited, "limits"));
    json_object_set_new(limited, "limits", limits);
    drop_deadlines(json_object_get(limited, "stream"));
    json_t *report = scenario_play(limited, (struct scenario_way){.profile = profile});
    json_decref(limited);
    return report;
}

/* Fails unless each rule that fires with no limit fires or is listed. Returns whether the limit
 * changed anything. */
static bool check_under(const json_t *scenario, const char *profile, const char *limit,
                        size_t value, const json_t *unlimited) {
    json_t *report = play_under(scenario, profile, limit, value);
    size_t index;
    json_t *finding;
    json_array_foreach(json_object_get(unlimited, "findings"), index, finding) {
        const char *rule = scenario_text(finding, "rule", "");
        if (!has_rule(json_object_get(report, "findings"), rule) &&
            !scenario_list_has(json_object_get(report, "skipped"), rule)) {
            ck_abort_msg("with %s %zu under %s, \"%s\" neither draws nor skips %s", limit, value,
                         profile, scenario_text(scenario, "about", ""), rule);
        }
    }
    bool differs = !json_equal(report, unlimited);
    json_decref(report);
    return differs;
}

/* Each value is a quarter above the last, so as to fall between the sizes of a stream's events. */
static void tighten_each_limit(const json_t *scenario, const char *profile) {
    json_t *unlimited = scenario_play(scenario, (struct scenario_way){.profile = profile});
    for (size_t limit = 0; agui_limit_at(limit); limit++) {
        const agui_limit_info *info = agui_limit_at(limit);
        size_t value = 1;
        while (value <= LOOSEST_VALUE && value <= info->highest_value &&
               check_under(scenario, profile, info->name, value, unlimited)) {
            value += 1 + value / 4;
        }
    }
    json_decref(unlimited);
}

START_TEST(a_rule_fires_or_is_listed_under_every_limit)
{
    static const char *const profiles[] = {"0.x", "auto", "1.0"};
    json_t *file = scenario_load(files.gl_pathv[_i]);
    unsigned seed = (unsigned)_i;
    const char *name;
    json_t *group;
    json_object_del(file, "corrected");
    json_object_del(file, "legal");
    json_object_foreach(file, name, group) {
        size_t index;
        json_t *scenario;
        json_array_foreach(group, index, scenario) {
            const char *drawn =
                draws_a_profile ? profiles[(size_t)rand_r(&seed) % COUNT_OF(profiles)] : NULL;
            const char *only = scenario_text(scenario, "profile", drawn);
            for (size_t i = 0; i < COUNT_OF(profiles); i++) {
                if (!only || slice_is(slice_of(only), profiles[i])) {
                    tighten_each_limit(scenario, profiles[i]);
                }
            }
        }
    }
    json_decref(file);
}
END_TEST

/* Plays a run with that one event. `expected` is the rules that the limit adds to the list. */
static void assert_adds(const char *event, const char *limit, size_t value, const char *expected) {
    json_t *scenario = json_pack("{s[{ss ss ss} o {ss ss ss}]}", "stream", "type", "RUN_STARTED",
                                 "threadId", "t1", "runId", "r1", json_loads(event, 0, NULL),
                                 "type", "RUN_FINISHED", "threadId", "t1", "runId", "r1");
    json_t *unlimited = scenario_play(scenario, (struct scenario_way){.profile = "auto"});
    json_t *limited = play_under(scenario, "auto", limit, value);
    char added[2048] = "";
    char *end = added;
    size_t index;
    json_t *rule;
    json_array_foreach(json_object_get(limited, "skipped"), index, rule) {
        if (!scenario_list_has(json_object_get(unlimited, "skipped"), json_string_value(rule))) {
            end = stpcpy(stpcpy(end, json_string_value(rule)), " ");
        }
    }
    ck_assert_str_eq(added, expected);
    json_decref(limited);
    json_decref(unlimited);
    json_decref(scenario);
}

START_TEST(rules_that_missed_nothing_are_not_listed)
{
    static const char raw[] = "{\"type\":\"RAW\",\"event\":[[]]}";
    static const char snapshot[] = "{\"type\":\"STATE_SNAPSHOT\",\"snapshot\":[[]]}";
    assert_adds(raw, "max-nesting", 3, "");
    assert_adds(raw, "max-nesting", 2,
                "AGUI502 AGUI504 AGUI507 AGUI901 AGUI902 AGUI1502 AGUI1503 AGUI1504 AGUI1601 ");
    assert_adds(snapshot, "max-state-bytes", 1, "AGUI302 ");
}
END_TEST

void add_tests(TCase *tests) {
    glob(SOURCE_DIR "/spec/fixtures/*.json", 0, NULL, &files);
    glob(SOURCE_DIR "/tests/scenarios/*.json", GLOB_APPEND, NULL, &files);
    tcase_add_loop_test(tests, a_rule_fires_or_is_listed_under_every_limit, 0, (int)files.gl_pathc);
    tcase_add_test(tests, rules_that_missed_nothing_are_not_listed);
}
