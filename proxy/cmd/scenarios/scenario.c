#include "proxy/cmd/scenarios/scenario.h"

#include "core/base/slice.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define TEXTS "a list of strings"
#define LEAVE_CHOICES "\"text\" or \"arguments\""

enum { DEFAULT_FOLLOW_UPS = 2, MAX_TURNS = 100 };

enum {
    STRING = 1 << JSON_STRING,
    OBJECT = 1 << JSON_OBJECT,
    ARRAY = 1 << JSON_ARRAY,
    INTEGER = 1 << JSON_INTEGER,
    NUMBER = INTEGER | 1 << JSON_REAL,
    BOOLEAN = 1 << JSON_TRUE | 1 << JSON_FALSE,
    ANYTHING = STRING | OBJECT | ARRAY | NUMBER | BOOLEAN | 1 << JSON_NULL,
};

/* A list of these ends with one that has no name. */
struct member {
    const char *name;
    unsigned types;
    const char *expected;
    double highest; /* of a number, which is never negative */
};

static const struct member scenario_members[] = {
    {"name", STRING, "a string", 0},
    {"about", STRING, "a string", 0},
    {"turns", ARRAY, "a list", 0},
    {"input", OBJECT, "an object", 0},
    {"toolResults", OBJECT, "an object", 0},
    {"resume", ANYTHING, "", 0},
    {"followUps", INTEGER, "a whole number from 0 to 20", 20},
    {"origin", STRING, "a string", 0},
    {0},
};

static const struct member turn_members[] = {
    {"say", STRING | ARRAY, "a string, or a list of content parts", 0},
    {"needs", OBJECT, "an object", 0},
    {"failsOn", ARRAY, TEXTS, 0},
    {"pause", NUMBER, "from 0 to 600 seconds", 600},
    {"leave", STRING, LEAVE_CHOICES, 0},
    {"mayBeRefused", BOOLEAN, "true or false", 0},
    {0},
};

static const struct member need_members[] = {
    {"frontendCalls", INTEGER, "a whole number from 0 to 100", 100},
    {"agentCalls", INTEGER, "a whole number from 0 to 100", 100},
    {"interrupts", INTEGER, "a whole number from 0 to 100", 100},
    {"text", STRING, "a string", 0},
    {0},
};

/* The ids and the resume entries are the frontend's own. */
static const struct member input_members[] = {
    {"tools", ARRAY, "a list", 0},    {"state", ANYTHING, "", 0},
    {"context", ARRAY, "a list", 0},  {"forwardedProps", ANYTHING, "", 0},
    {"messages", ARRAY, "a list", 0}, {0},
};

/* Adds to the fault, and returns false. */
__attribute__((format(printf, 2, 3))) static bool complain(char *fault, const char *format, ...) {
    size_t used = strlen(fault);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault + used, SCENARIO_FAULT_BYTES - used, format, arguments);
    va_end(arguments);
    return false;
}

static bool check_member(const struct member *members, const char *name, json_t *value,
                         char *fault) {
    const struct member *member = members;
    while (member->name && strcmp(member->name, name) != 0) {
        member++;
    }
    if (!member->name) {
        complain(fault, "\"%.60s\" is none of ", name);
        for (member = members; member->name; member++) {
            complain(fault, "%s%s", member == members ? "" : ", ", member->name);
        }
        return false;
    }
    double number = member->highest > 0 ? json_number_value(value) : 0;
    return (member->types >> json_typeof(value) & 1 && number >= 0 && number <= member->highest) ||
           complain(fault, "\"%s\" must be %s", name, member->expected);
}

static bool check_members(const struct member *members, json_t *object, char *fault) {
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        if (!check_member(members, name, value, fault)) {
            return false;
        }
    }
    return true;
}

static enum streamed leaves_at(json_t *turn) {
    struct slice name = slice_of(json_string_value(json_object_get(turn, "leave")));
    return slice_is(name, "text")        ? STREAMED_TEXT
           : slice_is(name, "arguments") ? STREAMED_ARGUMENTS
                                         : STREAMED_NOTHING;
}

static bool check_turn(json_t *turn, char *fault) {
    if (json_is_string(turn)) {
        return true;
    }
    json_t *texts = json_object_get(turn, "failsOn");
    for (size_t i = 0; i < json_array_size(texts); i++) {
        if (!json_string_length(json_array_get(texts, i))) {
            return complain(fault, "\"failsOn\" must be " TEXTS);
        }
    }
    return check_members(turn_members, turn, fault) &&
           check_members(need_members, json_object_get(turn, "needs"), fault) &&
           (!json_object_get(turn, "leave") || leaves_at(turn) ||
            complain(fault, "\"leave\" must be " LEAVE_CHOICES)) &&
           (json_object_get(turn, "say") ||
            complain(fault, "expected a string, or an object with \"say\""));
}

bool scenario_check(json_t *json, char fault[SCENARIO_FAULT_BYTES]) {
    json_t *turns = json_object_get(json, "turns");
    const char *origin = json_string_value(json_object_get(json, "origin"));
    fault[0] = '\0';
    if (!check_members(scenario_members, json, fault) ||
        !check_members(input_members, json_object_get(json, "input"), fault)) {
        return false;
    }
    if (origin && (!strstr(origin, "://") || strpbrk(origin, "\r\n"))) {
        return complain(fault, "\"origin\" must be like http://localhost:3000");
    }
    if (json_array_size(turns) == 0 || json_array_size(turns) > MAX_TURNS) {
        return complain(fault, "expected an object with 1 to %d \"turns\"", MAX_TURNS);
    }
    for (size_t i = 0; i < json_array_size(turns); i++) {
        snprintf(fault, SCENARIO_FAULT_BYTES, "turn %zu: ", i + 1);
        if (!check_turn(json_array_get(turns, i), fault)) {
            return false;
        }
    }
    return true;
}

static size_t count_in(json_t *object, const char *name, size_t otherwise) {
    json_t *count = json_object_get(object, name);
    return count ? (size_t)json_integer_value(count) : otherwise;
}

struct scenario scenario_of(json_t *json) {
    return (struct scenario){
        .name = json_string_value(json_object_get(json, "name")),
        .page_origin = json_string_value(json_object_get(json, "origin")),
        .input = json_object_get(json, "input"),
        .tool_results = json_object_get(json, "toolResults"),
        .resume_payload = json_object_get(json, "resume"),
        .turns = json_object_get(json, "turns"),
        .follow_ups = count_in(json, "followUps", DEFAULT_FOLLOW_UPS),
    };
}

struct turn scenario_turn(const struct scenario *scenario, size_t index) {
    json_t *json = json_array_get(scenario->turns, index);
    json_t *needs = json_object_get(json, "needs");
    return (struct turn){
        .content = json_is_string(json) ? json : json_object_get(json, "say"),
        .needs = {count_in(needs, "frontendCalls", 0), count_in(needs, "agentCalls", 0),
                  count_in(needs, "interrupts", 0)},
        .needed_text = json_string_value(json_object_get(needs, "text")),
        .forbidden_texts = json_object_get(json, "failsOn"),
        .pause_seconds = json_number_value(json_object_get(json, "pause")),
        .leaves_at = leaves_at(json),
        .may_be_refused = json_is_true(json_object_get(json, "mayBeRefused")),
    };
}

size_t scenario_most_requests(const struct scenario *scenario) {
    return json_array_size(scenario->turns) * (1 + scenario->follow_ups) +
           (scenario->page_origin != NULL);
}
