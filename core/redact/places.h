/* Where a value stands in JSON that the events' schemas leave open, and so what of it is no word:
 * A2UI, JSON Schema, and the few other members that the validator reads. An array's items are in
 * the place of the array. */
#pragma once

#include "core/base/slice.h"

enum place_kind {
    PLACE_WORDS,

    /* A string here stays, if it has the form. */
    PLACE_ID,
    PLACE_LABEL,
    PLACE_POINTER,
    PLACE_EVENT_TYPE,
    PLACE_JSON_TYPE,
    PLACE_COMPONENT_ID,

    PLACE_FORWARDED_PROPS,
    PLACE_METADATA,
    PLACE_CLIENT_METADATA,
    PLACE_RAW_EVENT,
    PLACE_PREDICTION,
    PLACE_SCHEMA,
    PLACE_SCHEMAS_BY_NAME,

    /* A2UI */
    PLACE_RESULT,
    PLACE_ACTIVITY,
    PLACE_CATALOG,
    PLACE_MESSAGE, /* the agent's or the client's */
    PLACE_NAMING_SURFACE,
    PLACE_CLIENT_PAYLOAD,
    PLACE_OPERATION,
    PLACE_DATA_ENTRY,
    PLACE_DATA_STRING, /* v0.8 reads JSON out of it */
    PLACE_SETTING,     /* a schema judges it, and it is no link or binding */
    PLACE_COMPONENT,
    PLACE_COMPONENT_TYPE, /* a name, or in v0.8 an object with the properties under that name */
    PLACE_PROPERTIES,
    PLACE_LINK,
    PLACE_PROPERTY,
    PLACE_PROPERTY_MAP, /* its keys are the agent's own, so "path" means nothing here */
    PLACE_CALL,         /* a property that calls a function in 1.0's way */
    PLACE_BINDING,      /* a property that has a path and nothing else */
};

enum place_kind place_of_member(enum place_kind object, struct slice key);

/* Where a JSON Pointer leads. `*key` becomes the last step of it that is no index. */
enum place_kind place_at_pointer(enum place_kind root, struct slice pointer, struct slice *key);
