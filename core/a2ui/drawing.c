/* All lists of a conversation go into one, in a context of its own. Their place is before the first
 * event, which makes them history, and so nothing is reported. */
#include "core/a2ui/drawing.h"

#include "core/a2ui/carriers.h"
#include "core/a2ui/rows.h"
#include "core/a2ui/soundness.h"

#include <stdlib.h>

struct renderer {
    struct context ctx;
    struct a2ui_rules rules;
    struct message_list *list; /* NULL until there is some A2UI */
    struct message_list *bare; /* borrowed; NULL once it is drawn */
    struct buffer left_out;    /* a JSON array that is not yet closed, or empty */
    int64_t work_left;
};

static const struct origin nowhere = {.place = {.index = NO_EVENT}};

struct renderer *renderer_new(const struct a2ui_rules *rules) {
    static const agui_callbacks no_callbacks = {0};
    struct renderer *renderer = calloc(1, sizeof *renderer);
    if (!renderer) {
        return NULL;
    }
    struct context *ctx = renderer->rules.ctx = &renderer->ctx;
    ctx->config = rules->ctx->config;
    ctx->callbacks = &no_callbacks;
    ctx->stage = STAGE_A2UI;
    ctx->hash_key = rules->ctx->hash_key;
    ctx->scratch = scratch_buffer(ctx);
    findings_init(ctx);
    renderer->left_out = buffer_with_limit(UINT32_MAX);
    renderer->work_left = (int64_t)limit_of(ctx, AGUI_LIMIT_CONVERSATION_BYTES);
    const struct a2ui *judged = rules->state;
    if (judged && judged->declared.client) {
        catalog_adopt(&renderer->rules, judged->declared.client->documents[0].root.value);
    }
    renderer->bare = !judged ? NULL : judged->bare ? judged->bare : judged->ended_bare;
    return renderer;
}

void renderer_free(struct renderer *renderer) {
    if (renderer) {
        list_free(renderer->list);
        a2ui_free(&renderer->rules);
        buffer_fini(&renderer->left_out);
        buffer_fini(&renderer->ctx.scratch);
        findings_fini(&renderer->ctx);
        free(renderer);
    }
}

static struct message_list *list_for(struct renderer *renderer, struct jvalue carried) {
    struct a2ui *a2ui = jvalue_exists(carried) ? a2ui_get(&renderer->rules) : NULL;
    if (a2ui && !renderer->list) {
        renderer->list = list_new(a2ui, CARRIER_BARE);
    }
    return a2ui ? renderer->list : NULL;
}

/* With a key, it is listed as an object of that one member. */
static void leave_out(struct renderer *renderer, struct jvalue key, struct jvalue value) {
    struct buffer *out = &renderer->left_out;
    buffer_append(out, out->size ? SLICE(",") : SLICE("["));
    if (jvalue_exists(key)) {
        buffer_append(out, SLICE("{"));
        buffer_append(out, jvalue_source(key));
        buffer_append(out, SLICE(":"));
    }
    buffer_append(out, jvalue_source(value));
    buffer_append(out, jvalue_exists(key) ? SLICE("}") : SLICE(""));
}

/* Only the data model can tell whether it takes an update. */
static void take_message(struct renderer *renderer, struct jvalue message) {
    struct surface *surface = surface_get(renderer->list, envelope_find_surface_id(message));
    if (surface) {
        surface->contents.data_is_doubtful = false;
    }
    apply_message(renderer->list, nowhere, message);
    if (!message_is_sound(message) || (surface && surface->contents.data_is_doubtful)) {
        leave_out(renderer, NO_JVALUE, message);
    }
}

/* `messages` is a member of `holder`, or absent. */
static void take_messages(struct renderer *renderer, struct jvalue holder, struct jvalue messages) {
    if (!list_for(renderer, messages)) {
        return;
    }
    for (struct jwalk walk = jwalk_items(messages);
         a2ui_applies(&renderer->ctx) && jwalk_next(&walk);) {
        take_message(renderer, walk.value);
    }
    for (struct jwalk walk = jwalk_members(holder); jwalk_next(&walk);) {
        if (walk.value.start != messages.start) {
            leave_out(renderer, walk.key, walk.value);
        }
    }
}

void renderer_take_activity(struct renderer *renderer, struct jvalue type, struct jvalue content) {
    if (jvalue_is(type, ACTIVITY_TYPE)) {
        take_messages(renderer, content, activity_operations(content));
    }
}

void renderer_take_result(struct renderer *renderer, struct jvalue content) {
    struct buffer storage[2] = {scratch_buffer(&renderer->ctx), scratch_buffer(&renderer->ctx)};
    if (content.kind == J_STRING) {
        struct jvalue result = result_parse(&renderer->rules, content, storage);
        take_messages(renderer, result, result_operations(result));
    }
    buffer_fini(&storage[0]);
    buffer_fini(&storage[1]);
}

void renderer_take_call(struct renderer *renderer, struct jvalue name, struct jvalue arguments) {
    struct buffer storage = scratch_buffer(&renderer->ctx);
    struct jvalue parsed = jvalue_is(name, RENDER_TOOL)
                               ? a2ui_parse_string(&renderer->rules, arguments, &storage)
                               : NO_JVALUE;
    struct message_list *list = list_for(renderer, parsed);
    if (list) {
        apply_arguments(list, nowhere, parsed);
    }
    if (list && !arguments_are_sound(parsed)) {
        leave_out(renderer, NO_JVALUE, parsed);
    }
    buffer_fini(&storage);
}

struct digest_of_rows {
    const struct hash_key *key;
    fingerprint hash;
};

static bool hash_row(void *context, const struct row *row) {
    struct digest_of_rows *digest = context;
    struct slice parts[] = {BYTES_OF(row->depth),
                            BYTES_OF(row->values_left_out),
                            slice_of(row->id),
                            slice_of(row->type),
                            slice_of(row->note ? row->note : ""),
                            {(const char *)row->values, row->value_count * sizeof *row->values}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        digest->hash = hash_bytes(digest->key, digest->hash, parts[i]);
    }
    return true;
}

static const char *note_on(const struct surface *surface) {
    const struct contents *contents = &surface->contents;
    return surface->state == SURFACE_DELETED  ? "deleted"
           : contents->unproven               ? "only updated here"
           : !contents->count                 ? "no components"
           : contents->data_status != TREE_OK ? "its data is past a limit"
                                              : NULL;
}

/* Returns whether all of it was drawn, now or before. */
static bool draw_surface(struct renderer *renderer, struct message_list *list,
                         struct surface *surface, row_visitor *visitor, void *context) {
    char ids[IDS_CAPACITY];
    struct row row = {.note = note_on(surface), .ids = ids};
    spot_name_ids(&(struct spot){.surface = surface}, ids);
    copy_as_utf8(row.id, sizeof row.id, surface->entry.key);
    bool is_known = surface->contents.data_status == TREE_OK;
    if (list == renderer->list) {
        struct digest_of_rows digest = {&renderer->ctx.hash_key, 1 + surface->state};
        bool is_whole = rows_visit(list, surface, &renderer->work_left, hash_row, &digest);
        row.is_repeat = is_whole && digest.hash == surface->last_drawing;
        surface->last_drawing = digest.hash;
    }
    bool is_wanted = visitor(context, &row);
    return (!is_wanted || rows_visit(list, surface, &renderer->work_left, visitor, context)) &&
           is_known;
}

/* The next list may create again what this one has, as the middleware's mirrors do. */
static void end_list(struct message_list *list) {
    for (struct surface *surface = STAILQ_FIRST(&list->changed); surface;
         surface = STAILQ_NEXT(surface, changed_link)) {
        surface->has_changed = surface->contents.created = false;
    }
    STAILQ_INIT(&list->changed);
}

static void hand_over_left_out(struct buffer *left_out, struct drawing *drawing) {
    if (left_out->size && buffer_append(left_out, SLICE("]"))) {
        drawing->left_out =
            (struct jvalue){left_out->data, (uint32_t)left_out->size, J_ARRAY, false};
    }
    drawing->is_cut |= left_out->status != BUFFER_OK;
    left_out->size = 0;
}

struct drawing renderer_draw(struct renderer *renderer, row_visitor *visitor, void *context) {
    struct message_list *list = renderer->bare ? renderer->bare : renderer->list;
    struct drawing drawing = {.has_surfaces = list && !STAILQ_EMPTY(&list->changed) &&
                                              a2ui_applies(&renderer->ctx)};
    for (struct surface *surface = drawing.has_surfaces ? STAILQ_FIRST(&list->changed) : NULL;
         surface; surface = STAILQ_NEXT(surface, changed_link)) {
        drawing.is_cut |= !draw_surface(renderer, list, surface, visitor, context);
    }
    if (renderer->list) {
        end_list(renderer->list);
    }
    hand_over_left_out(&renderer->left_out, &drawing);
    renderer->bare = NULL;
    return drawing;
}
