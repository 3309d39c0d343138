/* History is evidence and is never judged: of each surface, only its last word is kept. */
#include "core/a2ui/envelope.h"
#include "core/a2ui/state.h"

enum { ID, ROLE, CONTENT, TOOL_CALLS, KIND, MEMBERS };
static const char *const member_names[MEMBERS] = {"id", "role", "content", "toolCalls",
                                                  "activityType"};

struct surface_memory *memory_get(struct a2ui *a2ui, const struct entry *id) {
    return a2ui_record(a2ui, &a2ui->bytes, &a2ui->surfaces, *id, sizeof(struct surface_memory));
}

void memory_set(struct a2ui *a2ui, const struct entry *id, enum surface_state state,
                uint64_t source) {
    struct surface_memory *memory = memory_get(a2ui, id);
    if (memory) {
        bool is_sole = memory->state == SURFACE_UNSEEN || memory->sole_source == source;
        memory->sole_source = is_sole ? source : 0;
        memory->state = state;
    }
}

static void remember(agui_validator *v, struct jvalue id, enum operation operation) {
    struct a2ui *a2ui = id.kind == J_STRING ? a2ui_get(v) : NULL;
    if (!a2ui) {
        return;
    }
    struct entry probe = probe_of(a2ui, text_of(v, id));
    const struct surface_memory *memory = table_find(&a2ui->surfaces, &probe);
    bool needs_surface = operation == OP_UPDATE_COMPONENTS || operation == OP_UPDATE_DATA_MODEL;
    if (!needs_surface || !memory || memory->state != SURFACE_DELETED) {
        memory_set(a2ui, &probe, operation == OP_DELETE_SURFACE ? SURFACE_DELETED : SURFACE_LIVE,
                   0);
    }
}

static void read_list(agui_validator *v, struct jvalue messages) {
    for (struct jwalk walk = jwalk_items(messages); jwalk_next(&walk);) {
        struct envelope envelope = envelope_read(walk.value);
        for (enum operation operation = 0; operation <= OP_DELETE_SURFACE; operation++) {
            if (envelope.payloads[operation].kind == J_OBJECT) {
                struct jvalue id = jvalue_get(envelope.payloads[operation], "surfaceId");
                remember(v, envelope_surface_id(id, envelope_dialect(&envelope, operation)),
                         operation);
            }
        }
    }
}

static void read_calls(agui_validator *v, struct jvalue calls, struct buffer *storage) {
    static const char *const names[] = {"name", "arguments"};
    for (struct jwalk walk = jwalk_items(calls); jwalk_next(&walk);) {
        struct jvalue function[COUNT_OF(names)];
        jvalue_pick(jvalue_get(walk.value, "function"), COUNT_OF(names), names, function);
        if (jvalue_is(function[0], RENDER_TOOL)) {
            struct jvalue arguments = a2ui_parse_string(v, function[1], storage);
            remember(v, jvalue_get(arguments, "surfaceId"), OP_CREATE_SURFACE);
        }
    }
}

static void read_message(agui_validator *v, struct jvalue message, struct buffer storage[2]) {
    struct jvalue found[MEMBERS];
    jvalue_pick(message, MEMBERS, member_names, found);
    if (jvalue_is(found[ROLE], "tool")) {
        read_list(v, result_operations(v, found[CONTENT], storage));
    } else if (jvalue_is(found[ROLE], "assistant")) {
        read_calls(v, found[TOOL_CALLS], storage);
    } else if (jvalue_is(found[ROLE], "activity") && jvalue_is(found[KIND], ACTIVITY_TYPE)) {
        struct a2ui *a2ui = a2ui_get(v);
        read_list(v, a2ui ? activity_remember(a2ui, found[ID], found[CONTENT]) : NO_JVALUE);
    }
}

void a2ui_on_history(agui_validator *v, struct jvalue messages) {
    /* The key of a result, the tool's name and the activity's type all have this in them. */
    if (!a2ui_applies(v) || !mentions(messages, SLICE("a2ui"))) {
        return;
    }
    struct buffer storage[2] = {scratch_buffer(v), scratch_buffer(v)};
    for (struct jwalk walk = jwalk_items(messages); jwalk_next(&walk);) {
        read_message(v, walk.value, storage);
    }
    buffer_fini(&storage[0]);
    buffer_fini(&storage[1]);
    a2ui_settle(v);
}

void a2ui_on_request(agui_validator *v, struct jvalue messages, struct jvalue context,
                     struct jvalue forwarded_props) {
    if (!a2ui_applies(v)) {
        return;
    }
    catalog_declare(v, context);
    a2ui_on_history(v, messages);
    struct jvalue action = jvalue_get(forwarded_props, "a2uiAction");
    v->request.shows_earlier_turns |= action.kind > J_NULL;
    remember(v, jvalue_get(jvalue_get(action, "userAction"), "surfaceId"), OP_CREATE_SURFACE);
    a2ui_settle(v);
}
