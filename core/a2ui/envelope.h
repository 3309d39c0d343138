/* The outside of an A2UI message: its operation keys and its version. */
#pragma once

#include "core/a2ui/official.h"
#include "core/json/jvalue.h"

/* In the order in which a message with several is applied. */
enum operation {
    OP_CREATE_SURFACE,
    OP_UPDATE_COMPONENTS,
    OP_SURFACE_UPDATE,
    OP_UPDATE_DATA_MODEL,
    OP_DATA_MODEL_UPDATE,
    OP_BEGIN_RENDERING,
    OP_DELETE_SURFACE,
    OP_CALL_RENDERER_FUNCTION, /* from here on they concern no surface */
    OP_AGENT_FUNCTION_RESPONSE,
    OP_CALL_FUNCTION,
    OP_ACTION_RESPONSE,
    OP_COUNT,
    OP_NONE = OP_COUNT
};

extern const char *const operation_keys[OP_COUNT];

enum version_form { VERSION_ABSENT, VERSION_KNOWN, VERSION_MISSPELT, VERSION_NEWER };

struct envelope {
    struct jvalue payloads[OP_COUNT];
    size_t operation_count;
    struct jvalue other_key; /* the first that is neither an operation nor the version */
    enum version_form version;
    bool is_draft;              /* it is a spelling of 1.0 from before its release */
    enum dialect named_dialect; /* what the version says, or seems to mean */
};

/* Takes a value of any kind. */
struct envelope envelope_read(struct jvalue message);

bool envelope_key_is_known(struct jvalue key);

/* By the operation's key first, and then by the version. */
enum dialect envelope_dialect(const struct envelope *envelope, enum operation operation);

/* The `surfaceId` of a payload. v0.8 may leave it out, and then means one default surface. */
struct jvalue envelope_surface_id(struct jvalue surface_id, enum dialect dialect);

/* For a broken message: a string `surfaceId` at its top, or one level down. Absent otherwise. */
struct jvalue envelope_find_surface_id(struct jvalue message);
