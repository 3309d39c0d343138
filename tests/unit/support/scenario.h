/* Plays scenarios, exchanges written as JSON, through the public API. spec/fixtures/README.md has
 * the format. A scenario that is itself malformed aborts the test. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* How the bytes between two instructions fall into reads. */
enum scenario_split { SPLIT_AS_WRITTEN, SPLIT_JOINED, SPLIT_BYTES, SPLIT_RANDOM };

struct scenario_way {
    const char *profile;
    enum scenario_split split;
    unsigned seed;      /* for SPLIT_RANDOM */
    size_t spare_bytes; /* of a budget, once the validator itself is paid for; 0 for plenty */
};

/* Returns a new report: `findings`, with the keys of the JSON log and `profile`; `outcome`,
 * `validated`, `events`, `errors`, `warnings` and `info`; the IDs `skipped`; the features
 * `exercised`. */
json_t *scenario_play(const json_t *scenario, struct scenario_way way);

/* Calls `holds` for each split under `profile`, and stops at the first that fails. */
bool scenario_each_split(const char *profile, bool (*holds)(struct scenario_way, const void *),
                         const void *context);

/* Whether the rule depends on where reads begin, and `way` has moved them. */
bool scenario_split_affects(struct scenario_way way, const char *rule_id);

/* Plays the scenario under each of its profiles and in each split, and explains any difference
 * from its expectations on stderr. `subject` is the ID of the rule under test, or NULL. */
bool scenario_holds(const json_t *scenario, const char *subject);

/* The same for every scenario in a file. */
bool scenario_file_holds(const char *path, const char *subject);

/* Returns a new reference to a JSON file's contents. */
json_t *scenario_load(const char *path);

/* The string under `key`: `fallback` if the key is absent, NULL if it is null. */
const char *scenario_text(const json_t *object, const char *key, const char *fallback);

bool scenario_list_has(const json_t *strings, const char *text);

/* Whether the two are equal. If not, both are shown on stderr under the heading `what`. */
bool scenario_agree(const char *what, const json_t *expected, const json_t *found);
