/* The official examples in the installed @a2ui/web_core, whole and with a component taken out. */
#include "core/base/slice.h"
#include "support/scenario.h"
#include "support/suite.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define EXAMPLES SOURCE_DIR "/node_modules/@a2ui/web_core/src/v*/schemas/catalogs/*/examples/*.json"

enum { EXAMPLE_COUNT = 94 };

enum carrier {
    SNAPSHOT,
    CUMULATIVE_SNAPSHOTS,
    DELTAS,
    RESULT,
    DECLARED_ARGUMENTS,
    BARE_LINES,
    BARE_SSE,
    ARGUMENTS, /* with no catalog, so that the links of Tabs and Modal are soft */
    CARRIER_COUNT
};

/* The full sweep takes minutes under the sanitizer, so that build plays a seeded sample. */
#ifdef __SANITIZE_ADDRESS__
enum { ONE_EXAMPLE_IN = 4, ONE_REMOVAL_IN = 10 };
#else
enum { ONE_EXAMPLE_IN = 1, ONE_REMOVAL_IN = 1 };
#endif

static glob_t files;

static bool is_drawn(unsigned *seed, int one_in) {
    return rand_r(seed) % one_in == 0;
}

static json_t *text_of(const json_t *value, const char *ending) {
    char *text = json_dumps(value, JSON_COMPACT);
    json_t *string = json_sprintf("%s%s", text, ending);
    free(text);
    return string;
}

static json_t *payload_of(const json_t *message) {
    const json_t *update = json_object_get(message, "updateComponents");
    return (json_t *)(update ? update : json_object_get(message, "createSurface"));
}

static json_t *batch_of(const json_t *message) {
    return json_object_get(payload_of(message), "components");
}

/* Returns each id's last definition. */
static json_t *final_components(const json_t *messages) {
    json_t *by_id = json_object();
    for (size_t m = 0; m < json_array_size(messages); m++) {
        const json_t *batch = batch_of(json_array_get(messages, m));
        for (size_t i = 0; i < json_array_size(batch); i++) {
            json_t *component = json_array_get(batch, i);
            json_object_set(by_id, scenario_text(component, "id", ""), component);
        }
    }
    return by_id;
}

static void add_link(json_t *ids, const json_t *id) {
    if (json_is_string(id)) {
        json_object_set_new(ids, json_string_value(id), json_true());
    }
}

/* Returns root and every id that a final definition names, as the keys of an object. */
static json_t *linked_ids(const json_t *messages) {
    json_t *ids = json_pack("{sb}", "root", true);
    json_t *components = final_components(messages);
    const char *id;
    json_t *component;
    json_object_foreach(components, id, component) {
        const json_t *children = json_object_get(component, "children");
        const json_t *tabs = json_object_get(component, "tabs");
        add_link(ids, json_object_get(component, "child"));
        add_link(ids, json_object_get(children, "componentId"));
        for (size_t i = 0; i < json_array_size(children) + json_array_size(tabs); i++) {
            add_link(ids, json_array_get(children, i));
            add_link(ids, json_object_get(json_array_get(tabs, i), "child"));
        }
        if (strcmp(scenario_text(component, "component", ""), "Modal") == 0) {
            add_link(ids, json_object_get(component, "trigger"));
            add_link(ids, json_object_get(component, "content"));
        }
    }
    json_decref(components);
    return ids;
}

/* The last data model that is sent whole, or NULL. */
static json_t *whole_data_of(const json_t *messages) {
    json_t *data = NULL;
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const json_t *update = json_object_get(json_array_get(messages, i), "updateDataModel");
        if (update && strcmp(scenario_text(update, "path", "/"), "/") == 0) {
            data = json_object_get(update, "value");
        }
    }
    return json_incref(data);
}

/* Arguments are one batch, so they hold the outcome: no placeholder that was swapped out. */
static json_t *arguments_of(const json_t *messages, const json_t *linked) {
    json_t *components = final_components(messages);
    json_t *batch = json_array();
    const char *id;
    json_t *component;
    json_object_foreach(components, id, component) {
        if (json_object_get(linked, id)) {
            json_array_append(batch, component);
        }
    }
    json_decref(components);
    return json_pack("{ss so so*}", "surfaceId", "s", "components", batch, "data",
                     whole_data_of(messages));
}

/* The types that the example uses, as the catalog beside it describes them, if it does. */
static json_t *request_declaring_catalog(const char *path, const json_t *messages) {
    char catalog_path[PATH_MAX];
    snprintf(catalog_path, sizeof catalog_path, "%.*s/catalog.json",
             (int)(strstr(path, "/examples/") - path), path);
    json_t *catalog = scenario_load(catalog_path);
    json_t *types = json_object();
    json_t *components = final_components(messages);
    const char *id;
    json_t *component;
    json_object_foreach(components, id, component) {
        const char *type = scenario_text(component, "component", "");
        json_t *schema = json_object_get(json_object_get(catalog, "components"), type);
        json_object_set_new(types, type, schema ? json_incref(schema) : json_object());
    }
    json_t *declared = json_pack("{sO sO so}", "catalogId", json_object_get(catalog, "catalogId"),
                                 "$defs", json_object_get(catalog, "$defs"), "components", types);
    json_t *request = json_pack("{s[{ss so}]}", "context", "description", "A2UI Component Schema",
                                "value", text_of(declared, ""));
    json_decref(declared);
    json_decref(components);
    json_decref(catalog);
    return request;
}

static void add_event(json_t *stream, const char *type, json_t *members) {
    json_object_set_new(members, "type", json_string(type));
    json_array_append_new(stream, members);
}

static void add_activity(json_t *stream, const char *type, const char *key, json_t *value) {
    add_event(
        stream, type,
        json_pack("{ss ss so}", "messageId", "a", "activityType", "a2ui-surface", key, value));
}

static void add_activities(json_t *stream, enum carrier carrier, const json_t *messages) {
    json_t *so_far = carrier == SNAPSHOT ? json_deep_copy(messages) : json_array();
    add_activity(stream, "ACTIVITY_SNAPSHOT", "content",
                 json_pack("{so}", "a2ui_operations", json_copy(so_far)));
    for (size_t i = json_array_size(so_far); i < json_array_size(messages); i++) {
        json_t *message = json_array_get(messages, i);
        json_array_append(so_far, message);
        if (carrier == DELTAS) {
            add_activity(stream, "ACTIVITY_DELTA", "patch",
                         json_pack("[{ss ss sO}]", "op", "add", "path", "/a2ui_operations/-",
                                   "value", message));
        } else {
            add_activity(stream, "ACTIVITY_SNAPSHOT", "content",
                         json_pack("{so}", "a2ui_operations", json_copy(so_far)));
        }
    }
    json_decref(so_far);
}

/* Takes over `arguments` and `result`. */
static void add_call(json_t *stream, const char *name, json_t *arguments, json_t *result) {
    add_event(stream, "TOOL_CALL_CHUNK",
              json_pack("{ss ss so}", "toolCallId", "c", "toolCallName", name, "delta",
                        text_of(arguments, "")));
    add_event(stream, "TOOL_CALL_RESULT",
              json_pack("{ss ss so}", "toolCallId", "c", "messageId", "m", "content",
                        text_of(result, "")));
    json_decref(arguments);
    json_decref(result);
}

struct example {
    const char *path;
    json_t *messages;
    json_t *linked;
    json_t *declaring_request;
};

static json_t *stream_of(const struct example *example, enum carrier carrier, json_t *messages) {
    json_t *stream = json_array();
    if (carrier == BARE_LINES || carrier == BARE_SSE) {
        for (size_t i = 0; i < json_array_size(messages); i++) {
            json_t *message = json_array_get(messages, i);
            json_array_append_new(stream, carrier == BARE_SSE ? json_incref(message)
                                                              : text_of(message, "\n"));
        }
        return stream;
    }
    add_event(stream, "RUN_STARTED", json_pack("{ss ss}", "threadId", "t1", "runId", "r1"));
    if (carrier == RESULT) {
        add_call(stream, "show", json_object(), json_pack("{sO}", "a2ui_operations", messages));
    } else if (carrier == ARGUMENTS || carrier == DECLARED_ARGUMENTS) {
        add_call(stream, "render_a2ui", arguments_of(messages, example->linked), json_object());
    } else {
        add_activities(stream, carrier, messages);
    }
    add_event(stream, "RUN_FINISHED", json_pack("{ss ss}", "threadId", "t1", "runId", "r1"));
    return stream;
}

/* Returns the rules of the warnings, the errors and A2UI's symptoms. */
static json_t *alarms_of(const struct example *example, enum carrier carrier, json_t *messages) {
    json_t *scenario = json_pack("{so}", "stream", stream_of(example, carrier, messages));
    if (carrier == DECLARED_ARGUMENTS) {
        json_object_set(scenario, "request", example->declaring_request);
    } else if (carrier == BARE_LINES) {
        json_object_set_new(scenario, "source", json_string("recording"));
    }
    json_t *report = scenario_play(scenario, (struct scenario_way){.profile = "auto"});
    ck_assert(json_is_true(json_object_get(report, "validated")));
    ck_assert(!scenario_list_has(json_object_get(report, "skipped"), "INVALID_PROPERTY"));
    ck_assert(!scenario_list_has(json_object_get(report, "skipped"), "AGUI2023"));
    json_t *alarms = json_array();
    size_t index;
    json_t *finding;
    json_array_foreach(json_object_get(report, "findings"), index, finding) {
        const char *rule = scenario_text(finding, "rule", "");
        if (strcmp(scenario_text(finding, "severity", ""), "info") != 0 ||
            strcmp(rule, "AGUI2022") == 0 || strcmp(rule, "AGUI2023") == 0) {
            json_array_append(alarms, json_object_get(finding, "rule"));
        }
    }
    json_decref(report);
    json_decref(scenario);
    return alarms;
}

static struct example example_load(const char *path) {
    json_t *file = scenario_load(path);
    json_t *messages = json_incref(json_object_get(file, "messages"));
    json_decref(file);
    return (struct example){path, messages, linked_ids(messages),
                            request_declaring_catalog(path, messages)};
}

static void example_free(struct example *example) {
    json_decref(example->messages);
    json_decref(example->linked);
    json_decref(example->declaring_request);
}

static json_t *without_component(const json_t *messages, const char *id) {
    json_t *copy = json_deep_copy(messages);
    for (size_t m = 0; m < json_array_size(copy); m++) {
        json_t *batch = batch_of(json_array_get(copy, m));
        for (size_t i = json_array_size(batch); i-- > 0;) {
            if (strcmp(scenario_text(json_array_get(batch, i), "id", ""), id) == 0) {
                json_array_remove(batch, i);
            }
        }
    }
    return copy;
}

START_TEST(all_examples_are_installed)
{
    ck_assert_msg(files.gl_pathc == EXAMPLE_COUNT, "%zu examples match %s; run scripts/setup test",
                  files.gl_pathc, EXAMPLES);
}
END_TEST

START_TEST(example_is_quiet_in_every_carrier)
{
    struct example example = example_load(files.gl_pathv[_i]);
    bool swaps_placeholders = strstr(example.path, "incremental-dashboard") != NULL;
    for (enum carrier carrier = 0; carrier < CARRIER_COUNT; carrier++) {
        json_t *expected = swaps_placeholders && (carrier == BARE_LINES || carrier == BARE_SSE)
                               ? json_pack("[ss]", "UNREACHABLE_COMPONENT", "UNREACHABLE_COMPONENT")
                               : json_array();
        json_t *alarms = alarms_of(&example, carrier, example.messages);
        ck_assert_msg(scenario_agree(example.path, expected, alarms), "in carrier %d", carrier);
        json_decref(alarms);
        json_decref(expected);
    }
    example_free(&example);
}
END_TEST

START_TEST(every_removal_of_a_linked_component_is_found)
{
    struct example example = example_load(files.gl_pathv[_i]);
    /* Without its only component a surface is empty, which is legal; its batch is not. */
    bool is_single = json_object_size(example.linked) == 1;
    const char *id;
    json_t *unused;
    unsigned seed = (unsigned)_i;
    json_object_foreach(example.linked, id, unused) {
        json_t *messages = without_component(example.messages, id);
        const char *rule = is_single                 ? "MESSAGE_SHAPE"
                           : strcmp(id, "root") == 0 ? "MISSING_ROOT"
                                                     : "MISSING_CHILD";
        for (enum carrier carrier = 0; carrier < ARGUMENTS; carrier++) {
            if (!is_drawn(&seed, ONE_REMOVAL_IN)) {
                continue;
            }
            json_t *alarms = alarms_of(&example, carrier, messages);
            ck_assert_msg(scenario_list_has(alarms, rule), "%s without %s: no %s in carrier %d",
                          example.path, id, rule, carrier);
            json_decref(alarms);
        }
        json_decref(messages);
    }
    example_free(&example);
}
END_TEST

void add_tests(TCase *tests) {
    glob(EXAMPLES, 0, NULL, &files);
    tcase_add_test(tests, all_examples_are_installed);
    unsigned seed = 1;
    for (int i = 0; i < (int)files.gl_pathc; i++) {
        if (is_drawn(&seed, ONE_EXAMPLE_IN)) {
            tcase_add_loop_test(tests, example_is_quiet_in_every_carrier, i, i + 1);
            tcase_add_loop_test(tests, every_removal_of_a_linked_component_is_found, i, i + 1);
        }
    }
}
