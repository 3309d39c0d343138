#include "proxy/cmd/scenarios/selection.h"

#include "core/host/read_file.h"
#include "core/json/build.h"
#include "core/readers/signs.h"
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/scenarios/scenario.h"
#include "proxy/system/asset.h"

enum { MAX_FILE_BYTES = 64 * 1024 * 1024, MAX_SCENARIOS = 200 };

/* spec/scenarios.json */
extern const struct asset scenario_assets[];

/* These return an exit status, and have said why if it is not 0. */

static int add_scenario(json_t *selection, json_t *scenario, const char *source) {
    const char *name = scenario_of(scenario).name;
    json_t *namesake = json_object_get(selection, name);
    if (namesake && !json_equal(namesake, scenario)) {
        return command_fail("--scenarios: %s: another scenario is named \"%s\" too", source, name);
    }
    if (json_object_set(selection, name, scenario) != 0) {
        return command_fail("out of memory");
    }
    return json_object_size(selection) > MAX_SCENARIOS
               ? command_fail("--scenarios: the limit is %d scenarios", MAX_SCENARIOS)
               : 0;
}

/* A scenario without a name takes that of its file, and a number if it is one of several. */
static int add_from_file(json_t *selection, json_t *scenario, const char *path, size_t number) {
    char place[32] = "";
    char fault[SCENARIO_FAULT_BYTES];
    if (!scenario_check(scenario, fault)) {
        snprintf(place, number ? sizeof place : 0, "scenario %zu: ", number);
        return command_fail("--scenarios: %s: %s%s", path, place, fault);
    }
    if (!scenario_of(scenario).name) {
        char name[256];
        snprintf(place, number ? sizeof place : 0, " %zu", number);
        snprintf(name, sizeof name, "%.200s%s", path, place);
        if (json_object_set_new(scenario, "name", text_to_json(name)) != 0) {
            return command_fail("out of memory");
        }
    }
    return add_scenario(selection, scenario, path);
}

/* A file holds a scenario, a list of them, or just a list of turns. */
static int add_contents(json_t *selection, json_t *contents, const char *path) {
    if (!json_object_get(json_array_get(contents, 0), "turns")) {
        json_t *scenario =
            json_is_array(contents) ? json_pack("{sO}", "turns", contents) : json_incref(contents);
        int status = add_from_file(selection, scenario, path, 0);
        json_decref(scenario);
        return status;
    }
    int status = 0;
    for (size_t i = 0; !status && i < json_array_size(contents); i++) {
        status = add_from_file(selection, json_array_get(contents, i), path, i + 1);
    }
    return status;
}

static int add_file(json_t *selection, const char *path) {
    struct buffer text = buffer_with_limit(MAX_FILE_BYTES);
    struct cause cause;
    bool is_read = read_file(&SYSTEM_HOST, path, &text, &cause);
    struct slice bytes = buffer_slice(&text);
    const char *fault = is_read ? find_text_fault(bytes) : cause.text;
    json_error_t syntax;
    json_t *contents =
        fault ? NULL : json_loadb(bytes.data, bytes.size, JSON_REJECT_DUPLICATES, &syntax);
    int status = fault ? command_fail("--scenarios: cannot read %s: %s", path, fault)
                 : contents
                     ? add_contents(selection, contents, path)
                     : command_fail("--scenarios: %s: line %d: %s", path, syntax.line, syntax.text);
    json_decref(contents);
    buffer_fini(&text);
    return status;
}

static int add_built_in(json_t *selection, json_t *built_in, const char *choice) {
    char names[512] = "all";
    bool is_known = false;
    for (size_t i = 0; i < json_array_size(built_in); i++) {
        json_t *scenario = json_array_get(built_in, i);
        const char *name = scenario_of(scenario).name;
        snprintf(names + strlen(names), sizeof names - strlen(names), ", %s", name);
        if (strcmp(choice, "all") == 0 || strcmp(choice, name) == 0) {
            is_known = true;
            if (add_scenario(selection, scenario, choice)) {
                return EXIT_TROUBLE;
            }
        }
    }
    return is_known ? 0
                    : command_fail("--scenarios: \"%s\" is none of %s; a file of your own needs a "
                                   "dot or a slash in its path",
                                   choice, names);
}

json_t *selection_load(const struct text_list *choices) {
    json_t *built_in =
        json_loadb((const char *)scenario_assets->bytes, scenario_assets->size, 0, NULL);
    json_t *selection = json_object();
    int status = built_in && selection ? 0 : command_fail("out of memory");
    for (size_t i = 0; !status && i < choices->count; i++) {
        const char *choice = choices->items[i];
        status = strpbrk(choice, "./") ? add_file(selection, choice)
                                       : add_built_in(selection, built_in, choice);
    }
    json_decref(built_in);
    if (status) {
        json_decref(selection);
    }
    return status ? NULL : selection;
}
