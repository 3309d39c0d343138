#include "core/a2ui/client.h"

#include "core/a2ui/shapes.h"

enum { USER_ACTION, ACTION, ERROR, CALL, RESPONSE, KINDS, VERSION = KINDS };
static const char *const keys[KINDS + 1] = {
    "userAction", "action", "error", "callAgentFunction", "rendererFunctionResponse", "version"};

struct client_message {
    size_t kind; /* the first, or KINDS */
    struct jvalue payload;
    bool has_version;
};

static struct client_message read_client_message(struct jvalue message) {
    struct jvalue found[COUNT_OF(keys)];
    jvalue_pick(message, COUNT_OF(keys), keys, found);
    struct client_message read = {.kind = KINDS, .has_version = jvalue_exists(found[VERSION])};
    for (size_t kind = KINDS; kind--;) {
        if (jvalue_exists(found[kind])) {
            read.kind = kind;
            read.payload = found[kind];
        }
    }
    return read;
}

bool is_client_message(struct jvalue message, bool is_certain) {
    struct client_message read = read_client_message(message);
    if (read.kind == KINDS) {
        return false;
    }
    struct envelope envelope = envelope_read(message);
    bool names_surface = jvalue_exists(jvalue_get(read.payload, "surfaceId"));
    bool is_versioned = envelope.version == VERSION_KNOWN;
    bool is_telling =
        read.kind == USER_ACTION
            ? read.payload.kind == J_OBJECT
            : names_surface && (is_versioned || read.kind != ACTION ||
                                jvalue_exists(jvalue_get(read.payload, "sourceComponentId")));
    return !envelope.operation_count &&
           (is_certain ? is_telling && !jvalue_exists(jvalue_get(message, "type"))
                       : names_surface || is_versioned || read.kind == USER_ACTION);
}

/* The report's own message is free text, which may quote what the user was shown. */
static void report_error(const struct spot *spot, struct jvalue error) {
    static const char *const names[] = {"code", "path"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(error, COUNT_OF(names), names, found);
    bool has_code = found[0].kind == J_STRING;
    bool has_path = found[1].kind == J_STRING;
    fault(spot, CHECK_RENDERER_REPORTED, "/error", jvalue_source(error),
          "the renderer reports %s%s%s%s; its 'message' says more",
          has_code ? "the error " : "an error",
          has_code ? show_name(JVALUE_PREFIX(found[0])).text : "", has_path ? " at " : "",
          has_path ? show_name(JVALUE_PREFIX(found[1])).text : "");
}

/* To the A2UI middleware, every member of a userAction is optional. */
static enum check unless_missing(const struct shape *shape, const struct schema_misfit *misfit) {
    return misfit->keyword == K_REQUIRED ? CHECK_COUNT : shape->check;
}

static void judge_envelope(const struct spot *spot, struct jvalue message,
                           const struct client_message *read, bool has_known_version) {
    struct jwalk other = jwalk_members(message);
    bool has_other = false;
    while (!has_other && jwalk_next(&other)) {
        has_other = !jvalue_is(other.key, keys[VERSION]) && !jvalue_is(other.key, keys[read->kind]);
    }
    if (has_other) {
        fault(spot, CHECK_CLIENT_MESSAGE_MALFORMED, pointer_to_key(other.key).text, SLICE("keys"),
              "the client's message has %s beside '%s'; send only that and the version",
              show_name(JVALUE_PREFIX(other.key)).text, keys[read->kind]);
    } else if (!has_known_version &&
               (read->has_version || (read->kind != USER_ACTION && read->kind != ERROR))) {
        fault(spot, CHECK_CLIENT_MESSAGE_MALFORMED, "/version", SLICE("version"),
              "the version beside the client's '%s' is %s; send \"v0.9\" or \"1.0\"",
              keys[read->kind], read->has_version ? "none that A2UI has" : "missing");
    }
}

void judge_client_message(struct spot spot, struct jvalue message) {
    struct a2ui *a2ui = spot.list->a2ui;
    struct client_message read = read_client_message(message);
    struct envelope envelope = envelope_read(message);
    spot.dialect = read.kind == USER_ACTION ? DIALECT_0_8
                   : read.kind >= CALL      ? DIALECT_1_0
                   : read.kind == ACTION && envelope.named_dialect == DIALECT_0_8
                       ? DIALECT_0_9
                       : envelope.named_dialect;
    spot.surface = surface_get(spot.list, jvalue_get(read.payload, "surfaceId"));
    if (read.kind == ERROR) {
        report_error(&spot, read.payload);
    }
    if (envelope.version == VERSION_NEWER) {
        return;
    }
    bool is_forwarded = spot.list->carrier == CARRIER_REQUEST && !a2ui->answers_client_message;
    if (!is_forwarded) {
        judge_envelope(&spot, message, &read, envelope.version == VERSION_KNOWN);
    }
    struct pointer prefix = pointer_format("/%s", keys[read.kind]);
    struct pointer owner = pointer_format("the client's '%s'", keys[read.kind]);
    struct shape shape = {.spot = &spot,
                          .whole = read.payload,
                          .prefix = prefix.text,
                          .owner = owner.text,
                          .check = CHECK_CLIENT_MESSAGE_MALFORMED,
                          .classify =
                              is_forwarded && read.kind == USER_ACTION ? unless_missing : NULL};
    checker_earn(&a2ui->schemas.checker, message.size);
    shape_check(&shape, schemas_payload(&a2ui->schemas, spot.dialect, keys[read.kind]),
                read.payload);
    a2ui_settle_doubts(a2ui);
}

void judge_client_request(struct a2ui_rules *rules, struct origin origin, struct jvalue message) {
    struct client_message read = read_client_message(message);
    struct a2ui *a2ui = read.kind != KINDS && read.payload.kind > J_NULL ? a2ui_get(rules) : NULL;
    struct message_list *list = a2ui ? list_new(a2ui, CARRIER_REQUEST) : NULL;
    if (!list) {
        return;
    }
    judge_client_message(spot_at(list, origin), message);
    const struct surface *surface = STAILQ_FIRST(&list->in_order);
    if (surface && read.kind != ERROR) {
        memory_set(a2ui, &surface->entry, SURFACE_LIVE, 0);
    }
    list_free(list);
}
