/* All lists of a conversation go into one, in a context of its own. Their place is before the first
 * event, which makes them history, and so nothing is reported. */
#include "core/a2ui/drawing.h"

#include "core/a2ui/carriers.h"
#include "core/a2ui/rows.h"

#include <stdlib.h>

struct renderer {
    struct context ctx;
    struct a2ui_rules rules;
    struct message_list *list; /* NULL until there is some A2UI */
    struct message_list *bare; /* borrowed; NULL once it is drawn */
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
        buffer_fini(&renderer->ctx.scratch);
        findings_fini(&renderer->ctx);
        free(renderer);
    }
}

static struct message_list *list_for(struct renderer *renderer, struct jvalue carried) {
    struct a2ui *a2ui = jvalue_exists(carried) ? a2ui_get(&renderer->rules) : NULL;
    if (a2ui && !renderer->list && (renderer->list = list_new(a2ui, CARRIER_BARE))) {
        renderer->list->is_whole_chat = true;
    }
    return a2ui ? renderer->list : NULL;
}

static void take_messages(struct renderer *renderer, struct jvalue messages) {
    struct message_list *list = list_for(renderer, messages);
    if (list) {
        apply_messages(list, nowhere, messages);
    }
}

void renderer_take_activity(struct renderer *renderer, struct jvalue type, struct jvalue content) {
    if (jvalue_is(type, ACTIVITY_TYPE)) {
        take_messages(renderer, activity_operations(content));
    }
}

void renderer_take_result(struct renderer *renderer, struct jvalue content) {
    struct buffer storage[2] = {scratch_buffer(&renderer->ctx), scratch_buffer(&renderer->ctx)};
    take_messages(renderer, result_operations(&renderer->rules, content, storage));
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
    buffer_fini(&storage);
}

struct digest_of_rows {
    const struct hash_key *key;
    fingerprint hash;
};

static bool hash_row(void *context, const struct row *row) {
    struct digest_of_rows *digest = context;
    struct slice parts[] = {BYTES_OF(row->depth),
                            slice_of(row->id),
                            slice_of(row->type),
                            slice_of(row->note ? row->note : ""),
                            {(const char *)row->values, row->value_count * sizeof *row->values}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        digest->hash = hash_bytes(digest->key, digest->hash, parts[i]);
    }
    return true;
}

static void draw_surface(struct renderer *renderer, struct message_list *list,
                         struct surface *surface, row_visitor *visitor, void *context) {
    struct row row = {0};
    char ids[IDS_CAPACITY];
    spot_name_ids(&(struct spot){.surface = surface}, ids);
    row.ids = ids;
    row.note = surface->state == SURFACE_DELETED          ? "deleted"
               : !surface->contents.count                 ? "no components"
               : surface->contents.data_status != TREE_OK ? "its data is past a limit"
                                                          : NULL;
    copy_as_utf8(row.id, sizeof row.id, surface->entry.key);
    if (list->is_whole_chat) {
        struct digest_of_rows digest = {&renderer->ctx.hash_key, 1 + surface->state};
        rows_visit(list, surface, &renderer->work_left, hash_row, &digest);
        row.is_repeat = digest.hash == surface->last_drawing && renderer->work_left >= 0;
        surface->last_drawing = digest.hash;
    }
    if (visitor(context, &row)) {
        rows_visit(list, surface, &renderer->work_left, visitor, context);
    }
}

bool renderer_draw(struct renderer *renderer, row_visitor *visitor, void *context) {
    struct message_list *list = renderer->bare ? renderer->bare : renderer->list;
    bool has_any = list && !STAILQ_EMPTY(&list->changed) && a2ui_applies(&renderer->ctx);
    for (struct surface *surface = has_any ? STAILQ_FIRST(&list->changed) : NULL; surface;
         surface = STAILQ_NEXT(surface, changed_link)) {
        draw_surface(renderer, list, surface, visitor, context);
        surface->has_changed = !list->is_whole_chat;
    }
    if (has_any && list->is_whole_chat) {
        STAILQ_INIT(&list->changed);
    }
    renderer->bare = NULL;
    return has_any;
}
