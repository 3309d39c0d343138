#include "core/redact/replay.h"

#include "core/json/build.h"
#include "core/transcript/replay.h"

#include <stdlib.h>

static void count_finding(void *user, const agui_finding *finding) {
    struct replay *replay = user;
    json_t *essence = json_pack("{ss ss sI ss*}", "rule", finding->rule->id, "severity",
                                agui_severity_name(finding->severity), "eventIndex",
                                (json_int_t)finding->event_index, "pointer", finding->pointer);
    char *text = json_dumps(essence, JSON_COMPACT);
    json_int_t count = json_integer_value(json_object_get(replay->counts, text));
    replay->counts = object_with(replay->counts, text, json_integer(count + 1));
    free(text);
    json_decref(essence);
}

/* Findings are then missing, which would be taken for the work of the redaction. */
static void fail_without_memory(void *replay, size_t reason, const char *detail) {
    (void)detail;
    if (strcmp(agui_skip_reason_name(reason), "out_of_memory") == 0) {
        replay_fini(replay);
    }
}

static bool go_on(void *replay, const struct step *step) {
    (void)step;
    return ((struct replay *)replay)->counts;
}

struct replay replay_of(const struct capture *capture, const agui_config *config) {
    static const agui_callbacks callbacks = {.on_finding = count_finding,
                                             .on_skip = fail_without_memory};
    struct replay replay = {0};
    agui_validator *validator =
        agui_validator_new(config, AGUI_SOURCE_TRAFFIC, &callbacks, &replay);
    if (!validator) {
        return replay;
    }
    replay.counts = json_object();
    capture_replay(capture, validator, go_on, &replay);
    replay.is_validated = agui_validator_summary(validator)->validated;
    agui_validator_free(validator);
    return replay;
}

void replay_fini(struct replay *replay) {
    json_decref(replay->counts);
    replay->counts = NULL;
}

json_t *replay_list_surplus(json_t *array, const struct replay *replay,
                            const struct replay *other) {
    const char *text = NULL;
    json_t *count = NULL;
    json_object_foreach(replay->counts, text, count) {
        json_int_t others = json_integer_value(json_object_get(other->counts, text));
        for (json_int_t i = others; i < json_integer_value(count); i++) {
            array = array_with(array, json_loads(text, 0, NULL));
        }
    }
    return array;
}
