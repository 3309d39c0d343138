/* Turns a scenario into calls of the validator, and what comes back into a report. */
#include "core/base/slice.h"
#include "core/exchange/exchange.h"
#include "support/scenario_stream.h"

#include <check.h>
#include <stdlib.h>

enum { REMEMBERED_THREADS = 16, THREAD_LIFETIME_MS = 3600 * 1000, START_MS = 1000 * 1000 };

static const int64_t start_unix_ms = 1767268800000; /* 2026-01-01T12:00:00Z */
static const unsigned char hash_key[16] = "scenario player";

json_t *scenario_load(const char *path) {
    json_error_t error;
    json_t *contents = json_load_file(path, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    ck_assert_msg(contents, "%s:%d: %s", path, error.line, error.text);
    return contents;
}

const char *scenario_text(const json_t *object, const char *key, const char *fallback) {
    const json_t *value = json_object_get(object, key);
    return value ? json_string_value(value) : fallback;
}

static agui_time duration_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key)) * MICROSECONDS_PER_MS;
}

/* The position in `names` of the word under `key`. The first name is the default. */
static int choice_at(const json_t *scenario, const char *key, const char *const *names) {
    struct slice word = slice_of(scenario_text(scenario, key, names[0]));
    for (int i = 0; names[i]; i++) {
        if (slice_is(word, names[i])) {
            return i;
        }
    }
    ck_abort_msg("unknown %s: %s", key, word.data);
    return 0;
}

static void set_limit(agui_config *config, const char *name, const json_t *value) {
    for (size_t limit = 0; agui_limit_at(limit); limit++) {
        if (strcmp(agui_limit_at(limit)->name, name) == 0) {
            ck_assert(agui_config_set_limit(config, limit, (size_t)json_integer_value(value)));
            return;
        }
    }
    ck_abort_msg("unknown limit: %s", name);
}

static agui_config *config_of(const json_t *scenario, const char *profile) {
    agui_config *config = agui_config_new();
    ck_assert(config && agui_config_set_profile(config, profile));
    size_t index;
    const char *key;
    json_t *value;
    json_array_foreach(json_object_get(scenario, "features"), index, value) {
        ck_assert(agui_config_declare_feature(config, json_string_value(value)));
    }
    json_object_foreach(json_object_get(scenario, "severities"), key, value) {
        ck_assert(agui_config_set_severity(config, key, json_string_value(value)));
    }
    json_object_foreach(json_object_get(scenario, "limits"), key, value) {
        set_limit(config, key, value);
    }
    if (json_object_get(scenario, "keepaliveMs")) {
        ck_assert(agui_config_set_keepalive_window(config, duration_at(scenario, "keepaliveMs")));
    }
    if (json_object_get(scenario, "stallMs")) {
        ck_assert(agui_config_set_stall_window(config, duration_at(scenario, "stallMs")));
    }
    ck_assert(agui_config_set_symptoms(config, scenario_text(scenario, "symptoms", "info")));
    return config;
}

static void record_finding(void *user, const agui_finding *finding) {
    json_t *related =
        finding->related_event_index == -1 ? NULL : json_integer(finding->related_event_index);
    json_t *entry =
        json_pack("{ss ss ss sI ss* ss* so* ss ss sb ss}", "rule", finding->rule->id, "severity",
                  agui_severity_name(finding->severity), "message", finding->message, "eventIndex",
                  (json_int_t)finding->event_index, "eventType", finding->event_type, "pointer",
                  finding->pointer, "relatedEventIndex", related, "specUrl", finding->spec_url,
                  "blames", agui_blame_name(finding->blames), "breaksClient",
                  finding->breaks_client, "profile", agui_column_name(finding->column));
    ck_assert_msg(entry, "%s has a text that is missing or not UTF-8", finding->rule->id);
    json_array_append_new(user, entry);
}

/* Returns a string to free, or NULL if the request has no body. */
static char *request_body_of(const json_t *scenario) {
    const json_t *whole = json_object_get(scenario, "requestBody");
    if (json_is_string(whole)) {
        return strdup(json_string_value(whole));
    }
    if (whole) {
        return json_dumps(whole, JSON_COMPACT);
    }
    json_t *body = json_pack("{ss ss s[]}", "threadId", "t1", "runId", "r1", "messages");
    json_object_update(body, json_object_get(scenario, "request"));
    char *text = json_dumps(body, JSON_COMPACT);
    json_decref(body);
    return text;
}

static void feed_request(struct player *player, const void *piece, size_t size) {
    agui_validator_request_body(player->validator, piece, size);
}

/* A header's value is a string, or a list of them if it is repeated. */
static void send_headers(struct player *player, const json_t *head,
                         void (*send)(agui_validator *, const char *name, const char *value)) {
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(head, "headers"), name, value) {
        size_t count = json_is_array(value) ? json_array_size(value) : 1;
        for (size_t i = 0; i < count; i++) {
            send(player->validator, name,
                 json_string_value(json_is_array(value) ? json_array_get(value, i) : value));
        }
    }
}

static void send_request(struct player *player, const json_t *scenario) {
    const json_t *head = json_object_get(scenario, "requestHead");
    send_headers(player, head, agui_validator_request_header);
    agui_validator_request_head(player->validator, scenario_text(head, "method", "POST"),
                                scenario_text(head, "target", "/agent"),
                                scenario_text(head, "contentType", "application/json"),
                                scenario_text(head, "contentEncoding", NULL),
                                scenario_text(head, "accept", "text/event-stream"));
    char *body = request_body_of(scenario);
    scenario_cut(player, body, slice_of(body).size, feed_request);
    free(body);
    agui_validator_request_end(player->validator, player->now);
}

static void send_response_head(struct player *player, const json_t *head) {
    const json_t *status = json_object_get(head, "status");
    player->now += duration_at(head, "afterMs");
    send_headers(player, head, agui_validator_response_header);
    agui_validator_response_head(player->validator, status ? (int)json_integer_value(status) : 200,
                                 scenario_text(head, "contentType", "text/event-stream"),
                                 scenario_text(head, "contentEncoding", NULL),
                                 json_is_true(json_object_get(head, "hasContentLength")),
                                 player->now);
}

static void record_skipped(void *user, const agui_rule *rule, const char *reason) {
    /* A ck_assert that holds still writes to a file, and this runs millions of times. */
    if (!reason || !*reason) {
        ck_abort_msg("%s is skipped without a reason", rule->id);
    }
    json_array_append_new(user, json_string(rule->id));
}

static json_t *report_of(const struct player *player) {
    json_t *skipped = json_array();
    agui_validator_skipped(player->validator, record_skipped, skipped);
    json_t *exercised = json_array();
    for (size_t i = 0; i < agui_feature_count(); i++) {
        if (strcmp(agui_validator_feature(player->validator, i), "exercised") == 0) {
            json_array_append_new(exercised, json_string(agui_feature_name(i)));
        }
    }
    const agui_summary *summary = agui_validator_summary(player->validator);
    return json_pack("{so ss sb sI sI sI sI so so}", "findings", player->findings, "outcome",
                     agui_outcome_name(summary->outcome), "validated", summary->validated, "events",
                     (json_int_t)summary->events, "errors", (json_int_t)summary->errors, "warnings",
                     (json_int_t)summary->warnings, "info", (json_int_t)summary->info, "skipped",
                     skipped, "exercised", exercised);
}

static json_t *play_exchange(struct player *player, const json_t *scenario,
                             const agui_config *config, agui_threads *threads) {
    static const agui_callbacks callbacks = {.on_finding = record_finding};
    static const char *const sources[] = {"traffic", "endpoint", "recording", NULL};
    static const char *const endings[] = {"complete", "broken", "abandoned", "unreachable", NULL};
    agui_source source = choice_at(scenario, "source", sources);
    agui_ending ending = choice_at(scenario, "ending", endings);
    const json_t *head = json_object_get(scenario, "responseHead");
    bool live = source != AGUI_SOURCE_RECORDING;

    player->now += duration_at(scenario, "afterMs");
    player->findings = json_array();
    player->validator = agui_validator_new(config, source, &callbacks, player->findings);
    ck_assert_ptr_nonnull(player->validator);
    if (live) {
        agui_validator_use_threads(player->validator, threads,
                                   start_unix_ms + player->now / MICROSECONDS_PER_MS - START_MS);
    }
    size_t spare_bytes = player->way.spare_bytes;
    agui_budget *budget =
        agui_budget_new(spare_bytes ? sizeof(agui_validator) + spare_bytes : SIZE_MAX);
    agui_validator_use_budget(player->validator, budget);
    if (live) {
        send_request(player, scenario);
    }
    if (head || (live && ending != AGUI_ENDING_UNREACHABLE)) {
        send_response_head(player, head);
    }
    scenario_play_stream(player, json_object_get(scenario, "stream"));
    agui_validator_finish(player->validator, ending, player->now);
    json_t *report = report_of(player);
    agui_validator_free(player->validator);
    ck_assert_uint_eq(agui_budget_used(budget), 0);
    agui_budget_free(budget);
    return report;
}

json_t *scenario_play(const json_t *scenario, struct scenario_way way) {
    struct player player = {.way = way, .now = (agui_time)START_MS * MICROSECONDS_PER_MS};
    agui_config *config = config_of(scenario, way.profile);
    agui_threads *threads = agui_threads_new(
        REMEMBERED_THREADS, (agui_time)THREAD_LIFETIME_MS * MICROSECONDS_PER_MS, hash_key);
    ck_assert_ptr_nonnull(threads);
    size_t index;
    json_t *earlier;
    json_array_foreach(json_object_get(scenario, "earlier"), index, earlier) {
        json_decref(play_exchange(&player, earlier, config, threads));
    }
    json_t *report = play_exchange(&player, scenario, config, threads);
    agui_threads_free(threads);
    agui_config_free(config);
    return report;
}
