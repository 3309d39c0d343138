/* History is evidence, and never judged: of a surface, only the last state and the catalog are
 * kept. */
#include "core/a2ui/carriers.h"
#include "core/a2ui/client.h"

enum { ID, ROLE, CONTENT, TOOL_CALLS, KIND, MEMBERS };
static const char *const member_names[MEMBERS] = {"id", "role", "content", "toolCalls",
                                                  "activityType"};

/* OP_NONE stands for tool arguments, which create. */
static void remember(struct a2ui_rules *rules, struct jvalue id, enum operation operation,
                     struct jvalue payload) {
    struct a2ui *a2ui = id.kind == J_STRING ? a2ui_get(rules) : NULL;
    if (!a2ui) {
        return;
    }
    struct entry probe = probe_of(a2ui, text_of(rules->ctx, id));
    struct surface_memory *memory = table_find(&a2ui->surfaces, &probe);
    bool needs_surface = operation == OP_UPDATE_COMPONENTS || operation == OP_UPDATE_DATA_MODEL;
    if (!needs_surface || !memory || memory->state != SURFACE_DELETED) {
        memory = memory_set(a2ui, &probe,
                            operation == OP_DELETE_SURFACE ? SURFACE_DELETED : SURFACE_LIVE, 0);
    }
    if (memory && (operation == OP_CREATE_SURFACE || operation == OP_BEGIN_RENDERING ||
                   operation == OP_DELETE_SURFACE || operation == OP_NONE)) {
        struct jvalue catalog_id = jvalue_get(payload, "catalogId");
        memory->catalog = operation == OP_NONE ? catalog_of_host(a2ui, payload)
                          : operation == OP_BEGIN_RENDERING && !jvalue_exists(catalog_id)
                              ? catalog_of_0_8(a2ui)
                              : catalog_named(a2ui, catalog_id);
    }
}

static void read_list(struct a2ui_rules *rules, struct jvalue messages) {
    for (struct jwalk walk = jwalk_items(messages); jwalk_next(&walk);) {
        struct envelope envelope = envelope_read(walk.value);
        for (enum operation operation = 0; operation <= OP_DELETE_SURFACE; operation++) {
            if (envelope.payloads[operation].kind == J_OBJECT) {
                struct jvalue id = jvalue_get(envelope.payloads[operation], "surfaceId");
                remember(rules, envelope_surface_id(id, envelope_dialect(&envelope, operation)),
                         operation, envelope.payloads[operation]);
            }
        }
    }
}

static void read_calls(struct a2ui_rules *rules, struct jvalue calls, struct buffer *storage) {
    static const char *const names[] = {"name", "arguments"};
    for (struct jwalk walk = jwalk_items(calls); jwalk_next(&walk);) {
        struct jvalue function[COUNT_OF(names)];
        jvalue_pick(jvalue_get(walk.value, "function"), COUNT_OF(names), names, function);
        if (jvalue_is(function[0], RENDER_TOOL)) {
            struct jvalue arguments = a2ui_parse_string(rules, function[1], storage);
            remember(rules, jvalue_get(arguments, "surfaceId"), OP_NONE, arguments);
        }
    }
}

static void read_message(struct a2ui_rules *rules, struct jvalue message,
                         struct buffer storage[2]) {
    struct jvalue found[MEMBERS];
    jvalue_pick(message, MEMBERS, member_names, found);
    if (jvalue_is(found[ROLE], "tool")) {
        read_list(rules, result_operations(result_parse(rules, found[CONTENT], storage)));
    } else if (jvalue_is(found[ROLE], "assistant")) {
        read_calls(rules, found[TOOL_CALLS], storage);
    } else if (jvalue_is(found[ROLE], "activity") && jvalue_is(found[KIND], ACTIVITY_TYPE)) {
        struct a2ui *a2ui = a2ui_get(rules);
        read_list(rules, a2ui ? activity_remember(a2ui, found[ID], found[CONTENT]) : NO_JVALUE);
    }
}

void a2ui_on_history(struct a2ui_rules *rules, struct jvalue messages) {
    /* The key of a result, the tool's name and the activity's type all have this in them. */
    if (!a2ui_applies(rules->ctx) || !mentions(messages, SLICE("a2ui"))) {
        return;
    }
    struct buffer storage[2] = {scratch_buffer(rules->ctx), scratch_buffer(rules->ctx)};
    for (struct jwalk walk = jwalk_items(messages); jwalk_next(&walk);) {
        read_message(rules, walk.value, storage);
    }
    buffer_fini(&storage[0]);
    buffer_fini(&storage[1]);
}

void a2ui_on_request(struct a2ui_rules *rules, struct jvalue messages, struct jvalue context,
                     struct jvalue forwarded_props) {
    if (!a2ui_applies(rules->ctx)) {
        return;
    }
    struct jvalue action = jvalue_get(forwarded_props, "a2uiAction");
    rules->may_have_earlier_turns |= action.kind > J_NULL;
    catalog_declare(rules, context);
    a2ui_on_history(rules, messages);
    struct origin origin = {{.index = NO_EVENT}, "/forwardedProps/a2uiAction", NO_ITEM, false};
    judge_client_request(rules, origin, action);
}
