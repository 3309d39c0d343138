/* One message: its envelope and shape are judged, and then its operations are applied. */
#include "core/a2ui/client.h"
#include "core/a2ui/data.h"
#include "core/base/nearness.h"

enum { SURFACE_ID, CATALOG_ID, COMPONENTS, PATH, ROOT, VALUE, CONTENTS, DATA_MODEL, DATA, THEME };
enum { STYLES = THEME + 1, MEMBERS };
static const char *const member_names[MEMBERS] = {
    "surfaceId", "catalogId", "components", "path",  "root",  "value",
    "contents",  "dataModel", "data",       "theme", "styles"};

static const char *payload_name(const struct spot *spot) {
    return spot->operation == OP_NONE ? RENDER_TOOL : operation_keys[spot->operation];
}

/* Whether the member is of that kind. If not, the message is skipped. */
static bool has_kind(const struct spot *spot, const struct jvalue found[MEMBERS], size_t member,
                     enum jkind kind) {
    if (found[member].kind == kind) {
        return true;
    }
    const char *name = member_names[member];
    fault(spot, CHECK_OPERATION_MALFORMED, pointer_format("/%s", name).text, slice_of(name),
          "'%s' of %s is %s; send %s", name, payload_name(spot), jkind_name(found[member].kind),
          jkind_name(kind));
    surface_inherit(spot->surface);
    return false;
}

static void report_no_object(const struct spot *spot, struct jvalue payload) {
    fault(spot, CHECK_OPERATION_MALFORMED, "", slice_of(payload_name(spot)),
          "the payload of %s is %s; send an object with a surfaceId", payload_name(spot),
          jkind_name(payload.kind));
}

static void apply_batch(const struct spot *spot, struct jvalue components) {
    if (!jvalue_has_items(components)) {
        fault(spot, CHECK_OPERATION_IRREGULAR, "/components", SLICE("[]"),
              "'components' of %s is empty; send at least one, or leave the batch out",
              payload_name(spot));
    }
    components_apply(spot, components);
}

/* Any other id may be that of a catalog which only the client knows. */
static void judge_unknown_catalog_id(const struct spot *spot, struct slice id) {
    struct slice meant = id.size ? NO_SLICE : slice_of(official_catalogs[spot->dialect].id);
    for (size_t i = 0; i < OFFICIAL_COUNT; i++) {
        struct slice official = slice_of(official_catalogs[i].id);
        meant = name_is_slip(id, official) ? official : meant;
    }
    for (const struct supplied_catalog *supplied = context_of(spot)->config->catalogs; supplied;
         supplied = supplied->next) {
        meant = name_is_slip(id, supplied->id) ? supplied->id : meant;
    }
    if (meant.data) {
        fault(spot, CHECK_CATALOG_MISSPELT, "/catalogId", id,
              "no known catalog has the id %s; the nearest is %s", show_name(id).text,
              show(meant).text);
    }
}

static void judge_catalog_id(const struct spot *spot, struct catalog catalog, struct jvalue id,
                             bool is_draft) {
    const struct client_catalog *declared = spot->list->a2ui->declared.client;
    /* 1.0 mixes catalogs, so a client may have the basic one beside the one that it declares. */
    bool may_be_mixed = spot->dialect == DIALECT_1_0 && catalog.official;
    if (declared && !catalog.client && !may_be_mixed && id.kind == J_STRING &&
        spot->list->carrier == CARRIER_ACTIVITY) {
        fault(spot, CHECK_CATALOG_NOT_DECLARED, "/catalogId", text_of(context_of(spot), id),
              "the catalog %s is not the client's; send the id that it declares, %s",
              show_name(JVALUE_PREFIX(id)).text, show(declared->entry.key).text);
    } else if (catalog.official && catalog.official->dialect != spot->dialect && !is_draft) {
        fault(spot, CHECK_OPERATION_IRREGULAR, "/catalogId", SLICE("/catalogId"),
              "its catalog is for another version of A2UI than the message; send '%s'",
              official_catalogs[spot->dialect].id);
    } else if (!catalog.official && !catalog.client && id.kind == J_STRING) {
        judge_unknown_catalog_id(spot, text_of(context_of(spot), id));
    }
}

/* If it is no object, that has been reported. */
static void apply_whole_data(const struct spot *spot, struct jvalue data) {
    if (data.kind == J_OBJECT) {
        data_update(spot, SLICE(""), data);
    } else {
        spot->surface->contents.data_is_doubtful |= data.kind > J_NULL;
    }
}

static void apply_data(const struct spot *spot, const struct jvalue found[MEMBERS]) {
    struct buffer storage = scratch_buffer(context_of(spot));
    struct slice path = jvalue_exists(found[PATH]) ? jvalue_text(found[PATH], &storage) : SLICE("");
    bool removes = spot->dialect == DIALECT_1_0 && found[VALUE].kind == J_NULL;
    if (!judge_update_path(spot, found[PATH])) {
        spot->surface->contents.data_is_doubtful = true;
    } else if (!path.data) {
        skip_from_here(context_of(spot), SKIP_NO_MEMORY, NEED_SURFACES);
    } else if (spot->dialect == DIALECT_0_8) {
        data_update_entries(spot, path, found[CONTENTS]);
    } else {
        data_update(spot, path, removes ? NO_JVALUE : found[VALUE]);
    }
    buffer_fini(&storage);
}

static void apply_create(const struct spot *spot, const struct jvalue found[MEMBERS],
                         bool is_draft) {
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
    struct contents *contents = &spot->surface->contents;
    bool is_new = !contents->created;
    surface_create(spot, catalog);
    if (is_new) {
        judge_catalog_id(spot, catalog, found[CATALOG_ID], is_draft);
        contents->lacks_catalog =
            spot->dialect == DIALECT_1_0 && !is_draft && !jvalue_exists(found[CATALOG_ID]);
    }
    judge_theme(spot, found[THEME]);
    apply_whole_data(spot, found[DATA_MODEL]);
    /* In v0.9 the key has drawn a warning, and to lose its components would only draw more. */
    if (found[COMPONENTS].kind == J_ARRAY) {
        apply_batch(spot, found[COMPONENTS]);
    }
}

static void apply_operation(const struct spot *spot, const struct jvalue found[MEMBERS],
                            bool is_draft) {
    switch (spot->operation) {
    case OP_CREATE_SURFACE:
        apply_create(spot, found, is_draft);
        break;
    case OP_UPDATE_COMPONENTS:
    case OP_SURFACE_UPDATE:
        if (has_kind(spot, found, COMPONENTS, J_ARRAY)) {
            surface_require(spot);
            apply_batch(spot, found[COMPONENTS]);
        }
        break;
    case OP_UPDATE_DATA_MODEL:
    case OP_DATA_MODEL_UPDATE:
        if (!jvalue_exists(found[PATH]) || has_kind(spot, found, PATH, J_STRING)) {
            surface_require(spot);
            apply_data(spot, found);
        }
        break;
    case OP_BEGIN_RENDERING:
        if (has_kind(spot, found, ROOT, J_STRING)) {
            surface_require(spot);
            surface_begin_rendering(spot, found[ROOT], found[CATALOG_ID]);
            judge_theme(spot, found[STYLES]);
        }
        break;
    default:
        surface_require(spot);
        surface_delete(spot);
    }
}

static void judge_outer_keys(struct spot spot, struct jvalue message) {
    spot.operation = OP_NONE;
    for (struct jwalk walk = jwalk_members(message); jwalk_next(&walk);) {
        if (!envelope_key_is_known(walk.key)) {
            fault(&spot, CHECK_OPERATION_IRREGULAR, pointer_to_key(walk.key).text,
                  text_of(context_of(&spot), walk.key), "a message may not have %s; leave it out",
                  show_name(JVALUE_PREFIX(walk.key)).text);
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
                                                  : "is one without that operation",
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
        if (envelope->operation_count == 1) {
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
    if (envelope->version != VERSION_NEWER) {
        if (jvalue_exists(envelope->other_key)) {
            judge_outer_keys(spot, message);
        }
        bool is_data =
            spot.operation == OP_UPDATE_DATA_MODEL || spot.operation == OP_DATA_MODEL_UPDATE;
        if (!judge_payload_members(&spot, payload) && is_data) {
            spot.surface->contents.data_is_doubtful = true;
        }
    }
    apply_operation(&spot, found, envelope->is_draft || envelope->version != VERSION_KNOWN);
}

/* The renderer flattens it, but a client that sorts messages by their surface first does not. */
static bool skip_nested_list(struct spot spot, struct jvalue item) {
    struct jwalk first = jwalk_items(item);
    if (item.kind != J_ARRAY ||
        (jwalk_next(&first) && !envelope_read(first.value).operation_count)) {
        return false;
    }
    spot.surface = surface_get(spot.list, envelope_find_surface_id(first.value));
    fault(&spot, CHECK_LIST_NESTED, "", SLICE("[["),
          "an item of the list is a list of messages itself; send them side by side");
    for (struct jwalk walk = jwalk_items(item); jwalk_next(&walk);) {
        surface_inherit(surface_get(spot.list, envelope_find_surface_id(walk.value)));
    }
    return true;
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
              has_key ? show_name(JVALUE_PREFIX(envelope->other_key)).text : "");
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
    list->a2ui->locating_credit_bytes += LOCATING_PER_BYTE * (int64_t)message.size;
    if (!envelope.operation_count && list->carrier == CARRIER_BARE &&
        is_client_message(message, false)) {
        judge_client_message(spot, message);
    } else if (envelope.operation_count == 0 && !skip_nested_list(spot, message)) {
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
    list->a2ui->locating_credit_bytes += LOCATING_PER_BYTE * (int64_t)arguments.size;
    if (arguments.kind != J_OBJECT) {
        report_no_object(&spot, arguments);
        return;
    }
    struct jvalue found[MEMBERS];
    jvalue_pick(arguments, MEMBERS, member_names, found);
    spot.surface = surface_get(list, found[SURFACE_ID]);
    if (has_kind(&spot, found, SURFACE_ID, J_STRING) && spot.surface) {
        struct catalog catalog = catalog_of_host(list->a2ui, arguments);
        bool is_1_0 =
            catalog_is_for_1_0(list->a2ui, catalog) || mentions(arguments, SLICE("\"@path\""));
        spot.dialect = is_1_0 ? DIALECT_1_0 : DIALECT_0_9;
        surface_create(&spot, catalog);
        if (found[DATA].kind > J_NULL) {
            data_update(&spot, SLICE(""), found[DATA]);
        }
        if (has_kind(&spot, found, COMPONENTS, J_ARRAY)) {
            apply_batch(&spot, found[COMPONENTS]);
        }
    }
}
