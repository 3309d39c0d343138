/* Replays the fixtures of ag-ui-validate under the 0.x profile, if they lie beside the checkout. */
#include "core/base/slice.h"
#include "support/scenario.h"
#include "support/suite.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CORPUS SOURCE_DIR "/../shared/corpus/ag-ui-validate"

enum { CORPUS_SIZE = 53, EXIT_SKIPPED = 77 };

static glob_t inputs;

struct replay {
    json_t *scenario;
    json_t *expected;
};

/* Loads the file named by the first `stem_length` bytes of `path` and `ending`; NULL if absent. */
static json_t *load_beside(const char *path, size_t stem_length, const char *ending) {
    char other[PATH_MAX];
    snprintf(other, sizeof other, "%.*s%s", (int)stem_length, path, ending);
    return access(other, F_OK) == 0 ? scenario_load(other) : NULL;
}

/* Each line is one payload, or with `as_bytes` a piece of an NDJSON file. */
static json_t *recording_of(const char *path, bool as_bytes) {
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    json_t *stream = json_array();
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0) {
        struct slice payload = slice_trim(slice_of(line));
        if (as_bytes) {
            json_array_append_new(stream, json_string(line));
        } else if (payload.size) {
            json_array_append_new(stream,
                                  json_pack("[s s%]", "payload", payload.data, payload.size));
        }
    }
    free(line);
    fclose(file);
    return json_pack("{ss so}", "source", "recording", "stream", stream);
}

static json_t *live_response_of(const char *path) {
    json_t *given = scenario_load(path);
    json_t *stream = json_array();
    size_t index;
    json_t *chunk;
    json_array_foreach(json_object_get(given, "chunks"), index, chunk) {
        json_array_append_new(stream, json_pack("[sO]", "wait", json_object_get(chunk, "gapMs")));
        json_array_append(stream, json_object_get(chunk, "text"));
    }
    bool breaks = json_is_true(json_object_get(given, "abnormalEof"));
    json_t *scenario =
        json_pack("{ss sn s{sO} so ss}", "source", "endpoint", "requestBody", "responseHead",
                  "contentType", json_object_get(given, "contentType"), "stream", stream, "ending",
                  breaks ? "broken" : "complete");
    json_decref(given);
    return scenario;
}

/* Keeps what both tools must agree on. */
static json_t *comparable(const json_t *findings, struct scenario_way way) {
    static const char *const keys[] = {"rule",    "severity",          "eventIndex", "eventType",
                                       "pointer", "relatedEventIndex", "specUrl"};
    json_t *kept = json_array();
    size_t index;
    json_t *finding;
    json_array_foreach(findings, index, finding) {
        if (scenario_split_affects(way, scenario_text(finding, "rule", ""))) {
            continue;
        }
        json_t *entry = json_object();
        for (size_t i = 0; i < COUNT_OF(keys); i++) {
            json_t *value = json_object_get(finding, keys[i]);
            if (value) {
                json_object_set(entry, keys[i], value);
            }
        }
        json_array_append_new(kept, entry);
    }
    return kept;
}

static bool reproduces(struct scenario_way way, const void *context) {
    const struct replay *replay = context;
    json_t *report = scenario_play(replay->scenario, way);
    json_t *expected = comparable(replay->expected, way);
    json_t *found = comparable(json_object_get(report, "findings"), way);
    bool same = scenario_agree("findings", expected, found);
    json_decref(found);
    json_decref(expected);
    json_decref(report);
    return same;
}

/* Takes over `scenario`. */
static void assert_reproduces(const char *path, json_t *scenario) {
    size_t folder_length = (size_t)(strrchr(path, '/') - path);
    json_t *expected = load_beside(path, folder_length, "/expected.json");
    if (!expected) {
        expected = load_beside(path, (size_t)(strrchr(path, '.') - path), ".expected.json");
    }
    json_object_update_new(scenario, load_beside(path, folder_length, "/options.json"));
    struct replay replay = {scenario, expected};
    ck_assert_msg(scenario_each_split("0.x", reproduces, &replay), "%s differs", path);
    json_decref(expected);
    json_decref(scenario);
}

START_TEST(fixture_reproduces)
{
    const char *path = inputs.gl_pathv[_i];
    if (slice_ends_with(slice_of(path), SLICE(".jsonl"))) {
        assert_reproduces(path, recording_of(path, false));
        assert_reproduces(path, recording_of(path, true));
    } else {
        assert_reproduces(path, live_response_of(path));
    }
}
END_TEST

START_TEST(corpus_is_whole)
{ ck_assert_uint_eq(inputs.gl_pathc, CORPUS_SIZE); }
END_TEST

void add_tests(TCase *tests) {
    if (access(CORPUS, F_OK) != 0) {
        puts("skipped: there is no " CORPUS);
        exit(EXIT_SKIPPED);
    }
    glob(CORPUS "/valid/*.jsonl", 0, NULL, &inputs);
    glob(CORPUS "/invalid/*/stream.jsonl", GLOB_APPEND, NULL, &inputs);
    glob(CORPUS "/invalid/*/scenario.json", GLOB_APPEND, NULL, &inputs);
    tcase_add_test(tests, corpus_is_whole);
    tcase_add_loop_test(tests, fixture_reproduces, 0, (int)inputs.gl_pathc);
}
