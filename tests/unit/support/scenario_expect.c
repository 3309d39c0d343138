/* Compares what a scenario expects with the report of playing it. */
#include "core/base/slice.h"
#include "support/scenario.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>

enum { RANDOM_SPLITS = 3, SHORTEST_PAYLOAD_BYTES = 8 };

/* In the order of a severity triple. */
static const char *const profiles[] = {"0.x", "auto", "1.0"};

/* Their info findings come with most short streams, and would bury what a scenario is about. */
static const char *const incidental_rules[] = {"AGUI902", "AGUI1203", "AGUI1204", "AGUI1901"};

/* Payload text in scenarios has this word, so that even an excerpt in a message is noticed. */
static const char payload_marker[] = "Oslo";
static const char *const payload_keys[] = {"delta",  "content", "arguments",     "message",
                                           "result", "value",   "encryptedValue"};

static const char *const scenario_keys[] = {
    "about",  "check",     "profile", "features",    "severities", "limits",      "keepaliveMs",
    "source", "earlier",   "afterMs", "requestHead", "request",    "requestBody", "responseHead",
    "stream", "ending",    "watch",   "expect",      "mentions",   "outcome",     "validated",
    "events", "exercised", "skipped", "stallMs",     "symptoms",   "expect0x"};

struct trial {
    const json_t *scenario;
    const char *subject;
    size_t profile;
};

static bool is_among(const char *text, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(text, names[i]) == 0) {
            return true;
        }
    }
    return false;
}

bool scenario_list_has(const json_t *strings, const char *text) {
    size_t index;
    json_t *string;
    json_array_foreach(strings, index, string) {
        if (slice_is(slice_of(json_string_value(string)), text)) {
            return true;
        }
    }
    return false;
}

bool scenario_split_affects(struct scenario_way way, const char *rule_id) {
    return way.split != SPLIT_AS_WRITTEN && strcmp(way.profile, "0.x") == 0 &&
           strcmp(rule_id, "AGUI507") == 0;
}

static bool is_set_aside(const struct trial *trial, const json_t *finding) {
    const char *rule = scenario_text(finding, "rule", "");
    return is_among(rule, incidental_rules, COUNT_OF(incidental_rules)) &&
           strcmp(scenario_text(finding, "severity", ""), "info") == 0 &&
           !slice_is(slice_of(trial->subject), rule) &&
           !scenario_list_has(json_object_get(trial->scenario, "watch"), rule);
}

static json_t *line_of(const json_t *finding) {
    const char *pointer = scenario_text(finding, "pointer", NULL);
    const json_t *related = json_object_get(finding, "relatedEventIndex");
    char ending[32] = "";
    if (related) {
        snprintf(ending, sizeof ending, " related %lld", json_integer_value(related));
    }
    if (pointer && !*pointer) {
        pointer = "\"\"";
    }
    return json_sprintf("%s %s at %lld%s%s%s", scenario_text(finding, "rule", ""),
                        scenario_text(finding, "severity", ""),
                        json_integer_value(json_object_get(finding, "eventIndex")),
                        pointer ? " " : "", pointer ? pointer : "", ending);
}

static json_t *found_lines(const struct trial *trial, struct scenario_way way,
                           const json_t *findings) {
    json_t *lines = json_array();
    size_t index;
    json_t *finding;
    json_array_foreach(findings, index, finding) {
        if (!is_set_aside(trial, finding) &&
            !scenario_split_affects(way, scenario_text(finding, "rule", ""))) {
            json_array_append_new(lines, line_of(finding));
        }
    }
    return lines;
}

/* NULL unless the trial is under 0.x, and the scenario has other findings there. */
static const json_t *expected_as_0x(const struct trial *trial) {
    return trial->profile == 0 ? json_object_get(trial->scenario, "expect0x") : NULL;
}

static json_t *expected_lines(const struct trial *trial, struct scenario_way way) {
    json_t *lines = json_array();
    size_t index;
    json_t *line;
    const json_t *as_0x = expected_as_0x(trial);
    json_array_foreach(as_0x ? as_0x : json_object_get(trial->scenario, "expect"), index, line) {
        struct slice place = slice_of(json_string_value(line));
        struct slice id = slice_split(&place, ' ');
        struct slice severities = slice_split(&place, ' ');
        ck_assert_msg(place.data, "not a finding: %s", json_string_value(line));
        struct slice severity = slice_split(&severities, '/');
        for (size_t i = 0; i < trial->profile && severities.data; i++) {
            severity = slice_split(&severities, '/');
        }
        char *rule = strndup(id.data, id.size);
        if (!slice_is(severity, "off") && !scenario_split_affects(way, rule)) {
            json_array_append_new(lines, json_sprintf("%s %.*s %s", rule, (int)severity.size,
                                                      severity.data, place.data));
        }
        free(rule);
    }
    return lines;
}

bool scenario_agree(const char *what, const json_t *expected, const json_t *found) {
    if (json_equal(expected, found)) {
        return true;
    }
    fprintf(stderr, "%s:\n  expected ", what);
    json_dumpf(expected, stderr, JSON_ENCODE_ANY);
    fputs("\n  found    ", stderr);
    json_dumpf(found, stderr, JSON_ENCODE_ANY);
    fputc('\n', stderr);
    return false;
}

static bool findings_agree(const struct trial *trial, struct scenario_way way,
                           const json_t *findings) {
    json_t *expected = expected_lines(trial, way);
    json_t *found = found_lines(trial, way, findings);
    bool same = scenario_agree("findings", expected, found);
    json_decref(expected);
    json_decref(found);
    return same;
}

static bool summary_agrees(const json_t *scenario, const json_t *report) {
    static const char *const keys[] = {"outcome", "validated", "events", "exercised"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *expected = json_object_get(scenario, keys[i]);
        if (expected && !scenario_agree(keys[i], expected, json_object_get(report, keys[i]))) {
            return false;
        }
    }
    const char *rule;
    json_t *wanted;
    json_object_foreach(json_object_get(scenario, "skipped"), rule, wanted) {
        bool skipped = scenario_list_has(json_object_get(report, "skipped"), rule);
        if (skipped != json_is_true(wanted)) {
            fprintf(stderr, "%s is %s\n", rule, skipped ? "skipped" : "not skipped");
            return false;
        }
    }
    return true;
}

static bool any_message_has(const json_t *findings, const char *text) {
    size_t index;
    json_t *finding;
    json_array_foreach(findings, index, finding) {
        if (strstr(scenario_text(finding, "message", ""), text)) {
            return true;
        }
    }
    return false;
}

static bool payload_is_quoted(json_t *value, const json_t *findings) {
    size_t index;
    const char *key;
    json_t *member;
    json_array_foreach(value, index, member) {
        if (payload_is_quoted(member, findings)) {
            return true;
        }
    }
    json_object_foreach(value, key, member) {
        bool is_payload = is_among(key, payload_keys, COUNT_OF(payload_keys)) &&
                          json_string_length(member) >= SHORTEST_PAYLOAD_BYTES;
        if (is_payload ? any_message_has(findings, json_string_value(member))
                       : payload_is_quoted(member, findings)) {
            return true;
        }
    }
    return false;
}

static bool messages_agree(const struct trial *trial, const json_t *findings) {
    const json_t *scenario = trial->scenario;
    if (any_message_has(findings, payload_marker) ||
        payload_is_quoted((json_t *)scenario, findings)) {
        return scenario_agree("messages without payload text", json_null(), findings);
    }
    size_t index;
    json_t *word;
    const json_t *words = expected_as_0x(trial) ? NULL : json_object_get(scenario, "mentions");
    json_array_foreach(words, index, word) {
        if (!any_message_has(findings, json_string_value(word))) {
            return scenario_agree("messages", word, findings);
        }
    }
    return true;
}

static bool trial_holds(struct scenario_way way, const void *context) {
    const struct trial *trial = context;
    json_t *report = scenario_play(trial->scenario, way);
    const json_t *findings = json_object_get(report, "findings");
    bool holds = findings_agree(trial, way, findings) &&
                 (expected_as_0x(trial) || summary_agrees(trial->scenario, report)) &&
                 messages_agree(trial, findings);
    json_decref(report);
    return holds;
}

bool scenario_each_split(const char *profile, bool (*holds)(struct scenario_way, const void *),
                         const void *context) {
    static const char *const names[] = {"as written", "joined", "byte by byte", "at random"};
    for (unsigned round = 0; round < SPLIT_RANDOM + RANDOM_SPLITS; round++) {
        struct scenario_way way = {profile, round < SPLIT_RANDOM ? round : SPLIT_RANDOM, round, 0};
        if (!holds(way, context)) {
            fprintf(stderr, "  under %s, read %s (seed %u)\n", profile, names[way.split], way.seed);
            return false;
        }
    }
    return true;
}

bool scenario_holds(const json_t *scenario, const char *subject) {
    const char *about = scenario_text(scenario, "about", NULL);
    const char *only = scenario_text(scenario, "profile", NULL);
    ck_assert_msg(about && json_is_array(json_object_get(scenario, "expect")),
                  "a scenario needs \"about\" and \"expect\"");
    ck_assert_msg(!only || is_among(only, profiles, COUNT_OF(profiles)), "%s: profile", about);
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)scenario, key, value) {
        ck_assert_msg(is_among(key, scenario_keys, COUNT_OF(scenario_keys)), "%s: unknown key %s",
                      about, key);
    }
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        struct trial trial = {scenario, subject, i};
        if ((!only || strcmp(only, profiles[i]) == 0) &&
            !scenario_each_split(profiles[i], trial_holds, &trial)) {
            fprintf(stderr, "  in %s \"%s\"\n", subject ? subject : "the scenario", about);
            return false;
        }
    }
    return true;
}

bool scenario_file_holds(const char *path, const char *subject) {
    json_t *file = scenario_load(path);
    bool all_hold = json_object_size(file) > 0;
    const char *name;
    json_t *group;
    json_object_foreach(file, name, group) {
        ck_assert_msg(json_array_size(group) > 0, "%s: \"%s\" lists no scenario", path, name);
        size_t index;
        json_t *scenario;
        json_array_foreach(group, index, scenario) {
            all_hold &= scenario_holds(scenario, subject);
        }
    }
    json_decref(file);
    return all_hold;
}
