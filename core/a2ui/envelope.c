#include "core/a2ui/envelope.h"

#include "core/base/vector.h"

const char *const operation_keys[OP_COUNT] = {
    [OP_CREATE_SURFACE] = "createSurface",
    [OP_UPDATE_COMPONENTS] = "updateComponents",
    [OP_SURFACE_UPDATE] = "surfaceUpdate",
    [OP_UPDATE_DATA_MODEL] = "updateDataModel",
    [OP_DATA_MODEL_UPDATE] = "dataModelUpdate",
    [OP_BEGIN_RENDERING] = "beginRendering",
    [OP_DELETE_SURFACE] = "deleteSurface",
    [OP_CALL_RENDERER_FUNCTION] = "callRendererFunction",
    [OP_AGENT_FUNCTION_RESPONSE] = "agentFunctionResponse",
    [OP_CALL_FUNCTION] = "callFunction",
    [OP_ACTION_RESPONSE] = "actionResponse",
};

static const struct {
    const char *name;
    enum dialect dialect;
} versions[] = {{"v0.9", DIALECT_0_9}, {"v0.9.1", DIALECT_0_9}, {"1.0", DIALECT_1_0},
                {"v1.0", DIALECT_1_0}, {"v0.10", DIALECT_1_0},  {"v0.8", DIALECT_0_8}};

bool envelope_key_is_known(struct jvalue key) {
    struct slice name = JVALUE_PREFIX(key);
    return slice_is(name, "version") || slice_find(name, operation_keys, OP_COUNT) != OP_NONE;
}

/* Takes the digits at the start of `rest`, and the character after them. */
static unsigned take_number(struct slice *rest) {
    enum { LARGE = 1000 };
    unsigned number = 0;
    while (rest->size) {
        unsigned digit = (unsigned)(rest->data[0] - '0');
        *rest = slice_after(*rest, 1);
        if (digit > 9) {
            break;
        }
        number = number < LARGE ? number * 10 + digit : number;
    }
    return number;
}

static void read_version(struct envelope *envelope, struct jvalue version) {
    bool is_string = version.kind == J_STRING;
    struct slice text = is_string ? JVALUE_PREFIX(version) : jvalue_source(version);
    for (size_t i = 0; is_string && i < COUNT_OF(versions); i++) {
        if (slice_is(text, versions[i].name)) {
            envelope->version = VERSION_KNOWN;
            envelope->named_dialect = versions[i].dialect;
            envelope->is_draft = versions[i].dialect == DIALECT_1_0 && text.data[0] == 'v';
            return;
        }
    }
    text = slice_after(text, text.size && (text.data[0] == 'v' || text.data[0] == 'V'));
    const char *after_major = skip_digits(text.data, text.data + text.size);
    bool is_number = after_major == text.data + text.size ? text.size == 1 : *after_major == '.';
    unsigned major = take_number(&text);
    unsigned minor = take_number(&text);
    unsigned patch = take_number(&text);
    /* "v09" and "10" have lost their dot. */
    bool is_newer = is_string && is_number && (major > 1 || (major == 1 && (minor || patch)));
    envelope->version = is_newer ? VERSION_NEWER : VERSION_MISSPELT;
    envelope->named_dialect = major || minor > 9 ? DIALECT_1_0
                              : minor == 8       ? DIALECT_0_8
                                                 : DIALECT_0_9;
}

struct envelope envelope_read(struct jvalue message) {
    struct envelope envelope = {.version = VERSION_ABSENT, .named_dialect = DIALECT_0_8};
    for (struct jwalk walk = jwalk_members(message); jwalk_next(&walk);) {
        struct slice key = JVALUE_PREFIX(walk.key);
        enum operation operation = slice_find(key, operation_keys, OP_COUNT);
        if (operation != OP_NONE) {
            envelope.operation_count += !jvalue_exists(envelope.payloads[operation]);
            envelope.payloads[operation] = walk.value;
        } else if (slice_is(key, "version")) {
            read_version(&envelope, walk.value);
        } else if (!jvalue_exists(envelope.other_key)) {
            envelope.other_key = walk.key;
        }
    }
    return envelope;
}

enum dialect envelope_dialect(const struct envelope *envelope, enum operation operation) {
    if (operation == OP_SURFACE_UPDATE || operation == OP_DATA_MODEL_UPDATE ||
        operation == OP_BEGIN_RENDERING) {
        return DIALECT_0_8;
    }
    if (operation == OP_DELETE_SURFACE) {
        return envelope->named_dialect;
    }
    bool is_function_call = operation >= OP_CALL_RENDERER_FUNCTION;
    return is_function_call || envelope->named_dialect == DIALECT_1_0 ? DIALECT_1_0 : DIALECT_0_9;
}

struct jvalue envelope_surface_id(struct jvalue surface_id, enum dialect dialect) {
    static const char name[] = "\"(default)\"";
    static const struct jvalue default_id = {name, sizeof name - 1, J_STRING, true};
    return !jvalue_exists(surface_id) && dialect == DIALECT_0_8 ? default_id : surface_id;
}

struct jvalue envelope_find_surface_id(struct jvalue message) {
    struct jvalue id = jvalue_get(message, "surfaceId");
    for (struct jwalk walk = jwalk_members(message); id.kind != J_STRING && jwalk_next(&walk);) {
        id = jvalue_get(walk.value, "surfaceId");
    }
    return jvalue_if(id, J_STRING);
}
