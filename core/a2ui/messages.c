/* One message: its envelope and shape are judged, and then its operations are applied. */
#include "core/a2ui/list.h"

enum { SURFACE_ID, CATALOG_ID, COMPONENTS, PATH, ROOT, MEMBERS };
static const char *const member_names[MEMBERS] = {"surfaceId", "catalogId", "components", "path",
                                                  "root"};

#define IN_0_9 (1U << DIALECT_0_9)
#define IN_1_0 (1U << DIALECT_1_0)

/* The keys of each payload besides surfaceId. */
static const struct {
    const char *key;
    enum operation operation;
    unsigned dialects;
} payload_keys[] = {
    {"catalogId", OP_CREATE_SURFACE, IN_0_9 | IN_1_0},
    {"sendDataModel", OP_CREATE_SURFACE, IN_0_9 | IN_1_0},
    {"theme", OP_CREATE_SURFACE, IN_0_9},
    {"components", OP_CREATE_SURFACE, IN_1_0},
    {"dataModel", OP_CREATE_SURFACE, IN_1_0},
    {"metadata", OP_CREATE_SURFACE, IN_1_0},
    {"components", OP_UPDATE_COMPONENTS, IN_0_9 | IN_1_0},
    {"path", OP_UPDATE_DATA_MODEL, IN_0_9 | IN_1_0},
    {"value", OP_UPDATE_DATA_MODEL, IN_0_9 | IN_1_0},
};

struct spot spot_at(struct message_list *list, struct origin origin) {
    return (struct spot){.list = list,
                         .origin = origin,
                         .operation = OP_NONE,
                         .dialect = DIALECT_0_9,
                         .position = NO_INDEX};
}

static const char *payload_name(const struct spot *spot) {
    return spot->operation == OP_NONE ? RENDER_TOOL : operation_keys[spot->operation];
}

/* Whether the member is of that kind. If not, the message is skipped. v0.8 is held to no shape,
 * so there it draws no finding. */
static bool has_kind(const struct spot *spot, const struct jvalue found[MEMBERS], size_t member,
                     enum jkind kind) {
    if (found[member].kind == kind) {
        return true;
    }
    if (spot->dialect != DIALECT_0_8) {
        const char *name = member_names[member];
        fault(spot, CHECK_OPERATION_MALFORMED, pointer_format("/%s", name).text, slice_of(name),
              "'%s' of %s is %s; send %s", name, payload_name(spot), jkind_name(found[member].kind),
              jkind_name(kind));
    }
    surface_inherit(spot->surface);
    return false;
}

static void report_no_object(const struct spot *spot, struct jvalue payload) {
    fault(spot, CHECK_OPERATION_MALFORMED, "", slice_of(payload_name(spot)),
          "the payload of %s is %s; send an object with a surfaceId", payload_name(spot),
          jkind_name(payload.kind));
}

static void apply_batch(const struct spot *spot, struct jvalue components) {
    if (!jvalue_has_items(components) && spot->dialect != DIALECT_0_8) {
        fault(spot, CHECK_OPERATION_IRREGULAR, "/components", SLICE("[]"),
              "'components' of %s is empty; send at least one, or leave the batch out",
              payload_name(spot));
    }
    components_apply(spot, components);
}

static void judge_catalog_id(const struct spot *spot, struct catalog catalog, struct jvalue id) {
    const struct entry *declared = spot->list->a2ui->declared.id;
    if (declared && !catalog.declared && id.kind == J_STRING &&
        spot->list->carrier == CARRIER_ACTIVITY) {
        fault(spot, CHECK_CATALOG_NOT_DECLARED, "/catalogId", text_of(context_of(spot), id),
              "the catalog %s is not the client's; send the id that it declares, %s",
              jvalue_show(id).text, show(declared->key).text);
    }
}

static void apply_create(const struct spot *spot, const struct jvalue found[MEMBERS]) {
    if (spot->dialect == DIALECT_1_0 && jvalue_exists(found[COMPONENTS]) &&
        !has_kind(spot, found, COMPONENTS, J_ARRAY)) {
        return;
    }
    if (spot->dialect == DIALECT_0_9 && found[CATALOG_ID].kind != J_STRING) {
        fault(spot, CHECK_OPERATION_MALFORMED, "/catalogId", SLICE("catalogId"),
              "'catalogId' of createSurface is %s; name a catalog that the client has",
              jkind_name(found[CATALOG_ID].kind));
    }
    struct catalog catalog = catalog_named(spot->list->a2ui, found[CATALOG_ID]);
    if (!spot->surface->contents.created) {
        judge_catalog_id(spot, catalog, found[CATALOG_ID]);
    }
    surface_create(spot, catalog);
    /* In v0.9 the key has drawn a warning, and to lose its components would only draw more. */
    if (found[COMPONENTS].kind == J_ARRAY) {
        apply_batch(spot, found[COMPONENTS]);
    }
}

static void apply_operation(const struct spot *spot, const struct jvalue found[MEMBERS]) {
    switch (spot->operation) {
    case OP_CREATE_SURFACE:
        apply_create(spot, found);
        break;
    case OP_UPDATE_COMPONENTS:
    case OP_SURFACE_UPDATE:
        if (has_kind(spot, found, COMPONENTS, J_ARRAY)) {
            surface_require(spot);
            apply_batch(spot, found[COMPONENTS]);
        }
        break;
    case OP_UPDATE_DATA_MODEL:
        if (!jvalue_exists(found[PATH]) || has_kind(spot, found, PATH, J_STRING)) {
            surface_require(spot);
            judge_update_path(spot, found[PATH]);
        }
        break;
    case OP_BEGIN_RENDERING:
        if (has_kind(spot, found, ROOT, J_STRING)) {
            surface_require(spot);
            surface_begin_rendering(spot, found[ROOT], found[CATALOG_ID]);
        }
        break;
    case OP_DELETE_SURFACE:
        surface_require(spot);
        surface_delete(spot);
        break;
    default:
        surface_require(spot);
    }
}

static void report_unknown_key(const struct spot *spot, struct jvalue key, const char *holder) {
    fault(spot, CHECK_OPERATION_IRREGULAR, pointer_to_key(key).text, text_of(context_of(spot), key),
          "%s has no key %s in %s; leave it out", holder, jvalue_show(key).text,
          spot->dialect == DIALECT_0_9 ? "v0.9" : "1.0");
}

static void judge_payload_keys(const struct spot *spot, struct jvalue payload) {
    for (struct jwalk walk = jwalk_members(payload); jwalk_next(&walk);) {
        bool is_known = jvalue_is(walk.key, member_names[SURFACE_ID]);
        for (size_t i = 0; !is_known && i < COUNT_OF(payload_keys); i++) {
            is_known = payload_keys[i].operation == spot->operation &&
                       (payload_keys[i].dialects & 1U << spot->dialect) &&
                       jvalue_is(walk.key, payload_keys[i].key);
        }
        if (!is_known) {
            report_unknown_key(spot, walk.key, payload_name(spot));
        }
    }
}

static void judge_outer_keys(struct spot spot, struct jvalue message) {
    spot.operation = OP_NONE;
    for (struct jwalk walk = jwalk_members(message); jwalk_next(&walk);) {
        if (!envelope_key_is_known(walk.key)) {
            report_unknown_key(&spot, walk.key, "a message");
        }
    }
}

static void judge_version(struct spot spot, const struct envelope *envelope) {
    const char *key = payload_name(&spot);
    bool is_unreadable =
        envelope->version == VERSION_ABSENT || envelope->version == VERSION_MISSPELT;
    /* v0.8 needs no version, and function calls are only recognised. */
    bool needs_version = spot.dialect != DIALECT_0_8 && spot.operation < OP_CALL_RENDERER_FUNCTION;
    if (is_unreadable ? !needs_version : envelope->named_dialect == spot.dialect) {
        return;
    }
    static const char *const advice[DIALECT_COUNT] = {"that key is v0.8's, which has no version",
                                                      "send \"v0.9\"", "send \"1.0\""};
    spot.operation = OP_NONE;
    fault(&spot, CHECK_OPERATION_IRREGULAR, "/version", SLICE("version"),
          "the version beside %s %s; %s", key,
          envelope->version == VERSION_ABSENT     ? "is missing"
          : envelope->version == VERSION_MISSPELT ? "is none that A2UI has"
                                                  : "does not have it",
          advice[spot.dialect]);
}

static void take_operation(struct spot spot, const struct envelope *envelope,
                           struct jvalue message) {
    struct jvalue payload = envelope->payloads[spot.operation];
    spot.dialect = envelope_dialect(envelope, spot.operation);
    if (spot.operation >= OP_CALL_RENDERER_FUNCTION) {
        judge_version(spot, envelope);
        return;
    }
    if (payload.kind != J_OBJECT) {
        if (spot.dialect != DIALECT_0_8 && envelope->operation_count == 1) {
            report_no_object(&spot, payload);
        }
        return;
    }
    struct jvalue found[MEMBERS];
    jvalue_pick(payload, MEMBERS, member_names, found);
    found[SURFACE_ID] = envelope_surface_id(found[SURFACE_ID], spot.dialect);
    spot.surface = surface_get(spot.list, found[SURFACE_ID]);
    if (!has_kind(&spot, found, SURFACE_ID, J_STRING) || !spot.surface) {
        return;
    }
    if (envelope->version == VERSION_ABSENT && spot.dialect == DIALECT_0_9 &&
        spot.surface->contents.dialect == DIALECT_1_0) {
        spot.dialect = DIALECT_1_0;
    }
    judge_version(spot, envelope);
    if (spot.dialect != DIALECT_0_8 && envelope->version != VERSION_NEWER) {
        if (jvalue_exists(envelope->other_key)) {
            judge_outer_keys(spot, message);
        }
        judge_payload_keys(&spot, payload);
    }
    apply_operation(&spot, found);
}

static void skip_keyless_item(struct spot spot, const struct envelope *envelope,
                              struct jvalue item) {
    spot.surface = surface_get(spot.list, envelope_find_surface_id(item));
    bool is_newer = envelope->version == VERSION_NEWER && jvalue_exists(envelope->other_key);
    if (item.kind != J_OBJECT) {
        fault(&spot, CHECK_ENVELOPE_BROKEN, "", slice_of(jkind_name(item.kind)),
              "the A2UI message is %s; send an object%s", jkind_name(item.kind),
              item.kind == J_STRING ? ", and do not serialise it on its own" : "");
    } else if (!is_newer) {
        bool has_key = jvalue_exists(envelope->other_key);
        fault(&spot, CHECK_ENVELOPE_BROKEN, "", text_of(context_of(&spot), envelope->other_key),
              "the A2UI message has no operation key%s%s; use one of createSurface, "
              "updateComponents, updateDataModel and deleteSurface",
              has_key ? ", only others such as " : "",
              has_key ? jvalue_show(envelope->other_key).text : "");
    }
    if (is_newer || spot.list->carrier != CARRIER_BARE) {
        surface_inherit(spot.surface);
    }
}

static void report_several_keys(struct spot spot, const struct envelope *envelope,
                                struct jvalue message) {
    struct name_list keys = {0};
    for (enum operation operation = 0; operation < OP_COUNT; operation++) {
        if (jvalue_exists(envelope->payloads[operation])) {
            name_list_add(&keys, ", ", slice_of(operation_keys[operation]));
        }
    }
    spot.surface = surface_get(spot.list, envelope_find_surface_id(message));
    fault(&spot, CHECK_ENVELOPE_BROKEN, "", slice_of(keys.text),
          "the A2UI message has %zu operation keys (%s); send each in a message of its own",
          envelope->operation_count, keys.text);
}

void apply_message(struct message_list *list, struct origin origin, struct jvalue message) {
    struct envelope envelope = envelope_read(message);
    struct spot spot = spot_at(list, origin);
    if (envelope.operation_count == 0) {
        skip_keyless_item(spot, &envelope, message);
    } else if (envelope.operation_count > 1) {
        report_several_keys(spot, &envelope, message);
    }
    for (spot.operation = 0; spot.operation < OP_COUNT; spot.operation++) {
        if (jvalue_exists(envelope.payloads[spot.operation])) {
            take_operation(spot, &envelope, message);
        }
    }
}

void apply_messages(struct message_list *list, struct origin origin, struct jvalue messages) {
    list->unsearched = messages;
    for (struct jwalk walk = jwalk_items(messages);
         a2ui_applies(list->a2ui->ctx) && jwalk_next(&walk);) {
        origin.index = (uint32_t)walk.index;
        apply_message(list, origin, walk.value);
    }
    list->unsearched = NO_JVALUE;
}

void apply_arguments(struct message_list *list, struct origin origin, struct jvalue arguments) {
    struct spot spot = spot_at(list, origin);
    if (arguments.kind != J_OBJECT) {
        report_no_object(&spot, arguments);
        return;
    }
    struct jvalue found[MEMBERS];
    jvalue_pick(arguments, MEMBERS, member_names, found);
    spot.surface = surface_get(list, found[SURFACE_ID]);
    if (has_kind(&spot, found, SURFACE_ID, J_STRING) && spot.surface) {
        surface_create(&spot, list->a2ui->declared.catalog);
        if (has_kind(&spot, found, COMPONENTS, J_ARRAY)) {
            apply_batch(&spot, found[COMPONENTS]);
        }
    }
}
