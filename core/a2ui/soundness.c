#include "core/a2ui/soundness.h"

#include "core/a2ui/envelope.h"

/* The members that each payload may have. OP_NONE stands for the arguments. */
enum { MOST_MEMBERS = 7 };
static const char *const members_of[OP_COUNT + 1][MOST_MEMBERS] = {
    [OP_CREATE_SURFACE] = {"surfaceId", "catalogId", "theme", "sendDataModel", "metadata",
                           "dataModel", "components"},
    [OP_UPDATE_COMPONENTS] = {"surfaceId", "components"},
    [OP_SURFACE_UPDATE] = {"surfaceId", "components"},
    [OP_UPDATE_DATA_MODEL] = {"surfaceId", "path", "value"},
    [OP_DATA_MODEL_UPDATE] = {"surfaceId", "path", "contents"},
    [OP_BEGIN_RENDERING] = {"surfaceId", "root", "catalogId", "styles"},
    [OP_DELETE_SURFACE] = {"surfaceId"},
    [OP_NONE] = {"surfaceId", "catalogId", "components", "data"},
};

static bool is_member_of(enum operation operation, struct jvalue key) {
    for (size_t i = 0; i < MOST_MEMBERS && members_of[operation][i]; i++) {
        if (jvalue_is(key, members_of[operation][i])) {
            return true;
        }
    }
    return false;
}

static bool all_have_ids(struct jvalue components) {
    for (struct jwalk walk = jwalk_items(components); jwalk_next(&walk);) {
        if (!jvalue_is_nonempty_string(jvalue_get(walk.value, "id"))) {
            return false;
        }
    }
    return components.kind == J_ARRAY;
}

static bool has_its_form(struct jvalue key, struct jvalue value) {
    if (jvalue_is(key, "components")) {
        return all_have_ids(value);
    }
    if (jvalue_is(key, "data") || jvalue_is(key, "dataModel")) {
        return value.kind == J_OBJECT || value.kind == J_NULL;
    }
    if (jvalue_is(key, "contents")) {
        return value.kind == J_ARRAY;
    }
    return value.kind == J_STRING ||
           !(jvalue_is(key, "surfaceId") || jvalue_is(key, "path") || jvalue_is(key, "root"));
}

static bool payload_is_sound(enum operation operation, enum dialect dialect,
                             struct jvalue payload) {
    for (struct jwalk walk = jwalk_members(payload); jwalk_next(&walk);) {
        if (!is_member_of(operation, walk.key) || !has_its_form(walk.key, walk.value)) {
            return false;
        }
    }
    return payload.kind == J_OBJECT &&
           jvalue_exists(envelope_surface_id(jvalue_get(payload, "surfaceId"), dialect));
}

bool message_is_sound(struct jvalue message) {
    struct envelope envelope = envelope_read(message);
    enum operation operation = 0;
    while (operation < OP_COUNT && !jvalue_exists(envelope.payloads[operation])) {
        operation++;
    }
    return envelope.operation_count == 1 && operation <= OP_DELETE_SURFACE &&
           !jvalue_exists(envelope.other_key) &&
           payload_is_sound(operation, envelope_dialect(&envelope, operation),
                            envelope.payloads[operation]);
}

bool arguments_are_sound(struct jvalue arguments) {
    return payload_is_sound(OP_NONE, DIALECT_0_9, arguments);
}
