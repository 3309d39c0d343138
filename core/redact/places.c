#include "core/redact/places.h"

#include "core/a2ui/carriers.h"
#include "core/a2ui/envelope.h"

struct member {
    const char *key; /* NULL stands for any other, and ends the list */
    enum place_kind place;
};

#define MEMBERS(...) ((const struct member[]){__VA_ARGS__})
#define OTHERS_ARE_WORDS                                                                           \
    { NULL, PLACE_WORDS }

/* clang-format off */
static const struct member *const members_of[PLACE_BINDING + 1] = {
    [PLACE_FORWARDED_PROPS] = MEMBERS({"a2uiAction", PLACE_MESSAGE}, OTHERS_ARE_WORDS),
    [PLACE_METADATA] = MEMBERS({"@ag-ui/client", PLACE_CLIENT_METADATA}, OTHERS_ARE_WORDS),
    [PLACE_CLIENT_METADATA] = MEMBERS({"authoritativeActivityTypes", PLACE_ID}, OTHERS_ARE_WORDS),
    [PLACE_RAW_EVENT] = MEMBERS({"type", PLACE_EVENT_TYPE}, OTHERS_ARE_WORDS),
    [PLACE_PREDICTION] = MEMBERS({"state_key", PLACE_ID}, {"tool", PLACE_ID},
        {"tool_argument", PLACE_ID}, OTHERS_ARE_WORDS),
    [PLACE_SCHEMA] = MEMBERS({"type", PLACE_JSON_TYPE}, {"required", PLACE_ID},
        {"$ref", PLACE_LABEL}, {"format", PLACE_LABEL}, {"properties", PLACE_SCHEMAS_BY_NAME},
        {"$defs", PLACE_SCHEMAS_BY_NAME}, {"definitions", PLACE_SCHEMAS_BY_NAME},
        {"items", PLACE_SCHEMA}, {"additionalProperties", PLACE_SCHEMA}, {"allOf", PLACE_SCHEMA},
        {"anyOf", PLACE_SCHEMA}, {"oneOf", PLACE_SCHEMA}, OTHERS_ARE_WORDS),
    [PLACE_SCHEMAS_BY_NAME] = MEMBERS({NULL, PLACE_SCHEMA}),

    [PLACE_RESULT] = MEMBERS({OPERATIONS_KEY, PLACE_MESSAGE}, OTHERS_ARE_WORDS),
    [PLACE_ACTIVITY] = MEMBERS({OPERATIONS_KEY, PLACE_MESSAGE}, {"operations", PLACE_MESSAGE},
        OTHERS_ARE_WORDS),
    [PLACE_MESSAGE] = MEMBERS({"version", PLACE_LABEL}, {"surfaceId", PLACE_ID},
        {"messages", PLACE_MESSAGE}, {"action", PLACE_CLIENT_PAYLOAD},
        {"userAction", PLACE_CLIENT_PAYLOAD}, {"error", PLACE_CLIENT_PAYLOAD},
        {"callAgentFunction", PLACE_CLIENT_PAYLOAD},
        {"rendererFunctionResponse", PLACE_CLIENT_PAYLOAD}, {NULL, PLACE_NAMING_SURFACE}),
    [PLACE_NAMING_SURFACE] = MEMBERS({"surfaceId", PLACE_ID}, OTHERS_ARE_WORDS),
    [PLACE_CLIENT_PAYLOAD] = MEMBERS({"surfaceId", PLACE_ID}, {"timestamp", PLACE_SETTING},
        {"code", PLACE_SETTING}, {"callFunction", PLACE_SETTING}, OTHERS_ARE_WORDS),
    [PLACE_SETTING] = MEMBERS({NULL, PLACE_SETTING}),
    [PLACE_OPERATION] = MEMBERS({"surfaceId", PLACE_ID}, {"catalogId", PLACE_ID},
        {"root", PLACE_ID}, {"path", PLACE_POINTER}, {"components", PLACE_COMPONENT},
        {"contents", PLACE_DATA_ENTRY}, {"theme", PLACE_SETTING}, {"styles", PLACE_SETTING},
        OTHERS_ARE_WORDS),
    [PLACE_DATA_ENTRY] = MEMBERS({"key", PLACE_ID}, {"valueMap", PLACE_DATA_ENTRY},
        {"valueString", PLACE_DATA_STRING}, OTHERS_ARE_WORDS),
    [PLACE_COMPONENT] = MEMBERS({"id", PLACE_COMPONENT_ID}, {"component", PLACE_COMPONENT_TYPE},
        {"catalogId", PLACE_ID}, {"@catalogId", PLACE_ID}, {"child", PLACE_LINK},
        {"children", PLACE_LINK}, {NULL, PLACE_PROPERTY}),
    [PLACE_COMPONENT_TYPE] = MEMBERS({NULL, PLACE_PROPERTIES}),
    [PLACE_PROPERTIES] = MEMBERS({"child", PLACE_LINK}, {"children", PLACE_LINK},
        {"entryPointChild", PLACE_LINK}, {"contentChild", PLACE_LINK}, {NULL, PLACE_PROPERTY}),
    [PLACE_LINK] = MEMBERS({"componentId", PLACE_LINK}, {"explicitList", PLACE_LINK},
        {"template", PLACE_LINK}, {"path", PLACE_POINTER}, {"dataBinding", PLACE_POINTER},
        {NULL, PLACE_PROPERTY}),
    [PLACE_PROPERTY] = MEMBERS({"context", PLACE_PROPERTY_MAP}, {"args", PLACE_PROPERTY_MAP},
        {NULL, PLACE_PROPERTY}),
    [PLACE_CALL] = MEMBERS({"args", PLACE_PROPERTY_MAP}, {"catalogId", PLACE_ID},
        {NULL, PLACE_PROPERTY}),
    [PLACE_PROPERTY_MAP] = MEMBERS({NULL, PLACE_PROPERTY}),
    [PLACE_BINDING] = MEMBERS({"path", PLACE_POINTER}, {"@path", PLACE_POINTER},
        {"context", PLACE_PROPERTY_MAP}, {"args", PLACE_PROPERTY_MAP}, {NULL, PLACE_PROPERTY}),
};
/* clang-format on */

enum place_kind place_of_member(enum place_kind object, struct slice key) {
    if (object == PLACE_MESSAGE && slice_find(key, operation_keys, OP_COUNT) != OP_NONE) {
        return PLACE_OPERATION;
    }
    const struct member *member = members_of[object];
    while (member && member->key && !slice_is(key, member->key)) {
        member++;
    }
    return member ? member->place : PLACE_WORDS;
}

enum place_kind place_at_pointer(enum place_kind root, struct slice pointer, struct slice *key) {
    enum place_kind place = root;
    slice_split(&pointer, '/');
    while (pointer.data && place != PLACE_WORDS) {
        struct slice step = slice_split(&pointer, '/');
        const char *end = step.data + step.size;
        if (!slice_is(step, "-") && (!step.size || skip_digits(step.data, end) != end)) {
            /* Only the patched document could tell whether a property has more than its path. */
            place = place_of_member(place == PLACE_PROPERTY ? PLACE_BINDING : place, step);
            *key = step;
        }
    }
    return place;
}
