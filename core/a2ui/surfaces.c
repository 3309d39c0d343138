/* The surfaces of one list: created, updated, deleted, or inherited from what came before. */
#include "core/a2ui/list.h"

#include <stdlib.h>

struct message_list *list_new(struct a2ui *a2ui, enum carrier carrier) {
    size_t bytes = 0;
    struct message_list *list = a2ui_allocate(a2ui, &bytes, sizeof *list);
    if (list) {
        *list = (struct message_list){
            .a2ui = a2ui, .carrier = carrier, .serial = ++a2ui->serials, .bytes = bytes};
        STAILQ_INIT(&list->in_order);
        STAILQ_INIT(&list->changed);
    }
    return list;
}

static void forget_contents(struct a2ui *a2ui, struct surface *surface) {
    struct contents *contents = &surface->contents;
    components_free(contents);
    document_forget(&contents->data);
    a2ui_refund(a2ui, &contents->bytes, contents->bytes);
    *contents = (struct contents){0};
    STAILQ_INIT(&contents->in_order);
}

void list_free(struct message_list *list) {
    if (!list) {
        return;
    }
    for (struct surface *surface = STAILQ_FIRST(&list->in_order); surface;
         surface = STAILQ_NEXT(surface, link)) {
        forget_contents(list->a2ui, surface);
    }
    table_fini(&list->surfaces, NULL);
    a2ui_refund(list->a2ui, &list->bytes, list->bytes);
    free(list);
}

struct surface *surface_get(struct message_list *list, struct jvalue id) {
    if (id.kind != J_STRING) {
        return NULL;
    }
    struct a2ui *a2ui = list->a2ui;
    size_t count = list->surfaces.count;
    struct surface *surface = a2ui_record(a2ui, &list->bytes, &list->surfaces,
                                          probe_of(a2ui, text_of(a2ui->ctx, id)), sizeof *surface);
    if (surface && list->surfaces.count > count) {
        STAILQ_INIT(&surface->contents.in_order);
        STAILQ_INSERT_TAIL(&list->in_order, surface, link);
    }
    return surface;
}

static void set_state(const struct spot *spot, enum surface_state state) {
    struct message_list *list = spot->list;
    spot->surface->state = state;
    if (!spot->surface->has_changed) {
        spot->surface->has_changed = true;
        STAILQ_INSERT_TAIL(&list->changed, spot->surface, changed_link);
    }
    if (list->carrier != CARRIER_BARE && !spot_is_history(spot) &&
        !spot->surface->contents.unproven) {
        struct surface_memory *memory =
            memory_set(list->a2ui, &spot->surface->entry, state, list->serial);
        if (memory && !spot->surface->contents.inherited) {
            memory->catalog = spot->surface->contents.catalog;
        }
    }
}

void surface_create(const struct spot *spot, struct catalog catalog) {
    struct contents *contents = &spot->surface->contents;
    if (contents->created) {
        fault(spot, CHECK_SURFACE_CREATED_TWICE, "/surfaceId", NO_SLICE,
              "it is created again while it is live; create it once and then update it, or send "
              "deleteSurface first");
        return;
    }
    forget_contents(spot->list->a2ui, spot->surface);
    contents->created = true;
    contents->dialect = spot->dialect;
    contents->catalog = catalog;
    set_state(spot, SURFACE_LIVE);
}

/* The list is searched once at most, and only when this is asked. */
static bool list_deletes(const struct spot *spot) {
    struct message_list *list = spot->list;
    for (struct jwalk walk = jwalk_items(list->unsearched); jwalk_next(&walk);) {
        struct jvalue payload = jvalue_get(walk.value, operation_keys[OP_DELETE_SURFACE]);
        struct surface *deleted = surface_get(list, jvalue_get(payload, "surfaceId"));
        if (deleted) {
            deleted->has_delete = true;
        }
    }
    list->unsearched = NO_JVALUE;
    return spot->surface->has_delete || spot->operation == OP_DELETE_SURFACE;
}

struct weighing {
    enum check check;
    const char *why; /* NULL if the surface may well be live */
};

static struct weighing weigh_history(const struct spot *spot) {
    const struct a2ui *a2ui = spot->list->a2ui;
    const struct surface_memory *memory = table_find(&a2ui->surfaces, &spot->surface->entry);
    enum surface_state state = memory ? memory->state : SURFACE_UNSEEN;
    if (state == SURFACE_LIVE || a2ui->missed_a_list || a2ui->ctx->payload_lost_at) {
        return (struct weighing){0};
    }
    if (state == SURFACE_DELETED) {
        /* A list that holds the delete itself only repeats the one that deleted the surface. */
        return (struct weighing){CHECK_SURFACE_NOT_LIVE,
                                 list_deletes(spot) ? NULL : "the thread has deleted it"};
    }
    if (!request_informs(a2ui->ctx)) {
        return (struct weighing){CHECK_SURFACE_UNSEEN,
                                 "this stream has not created it, though an earlier one may have"};
    }
    if (a2ui->may_have_earlier_turns) {
        return (struct weighing){CHECK_SURFACE_UNPROVEN,
                                 "neither this stream nor the request's history has created it"};
    }
    return (struct weighing){CHECK_SURFACE_NOT_LIVE, "nothing has created it in this new thread"};
}

static const struct surface_memory *memory_if_live(const struct spot *spot) {
    const struct surface_memory *memory =
        table_find(&spot->list->a2ui->surfaces, &spot->surface->entry);
    return memory && memory->state == SURFACE_LIVE ? memory : NULL;
}

static void judge_absent_surface(const struct spot *spot) {
    struct weighing verdict = {CHECK_SURFACE_NOT_LIVE, "nothing has created it"};
    if (spot->surface->state == SURFACE_DELETED) {
        verdict.why = "an earlier message deleted it";
    } else if (spot->list->carrier != CARRIER_BARE) {
        verdict = weigh_history(spot);
    } else if (spot->list->a2ui->missed_the_request ||
               (spot->list->a2ui->answers_client_message && memory_if_live(spot))) {
        verdict.why = NULL;
    }
    if (verdict.why) {
        /* A doubt that has been reported must not hide a certain fault that follows it. */
        struct slice subject = verdict.check == CHECK_SURFACE_NOT_LIVE ? NO_SLICE : SLICE("doubt");
        fault(spot, verdict.check, "/surfaceId", subject,
              "%s names it, but %s; send createSurface first, or correct the surfaceId",
              operation_keys[spot->operation], verdict.why);
    }
    spot->surface->contents.unproven = verdict.why != NULL;
    spot->surface->contents.inherited = true;
}

/* The snapshots of one activity are one list, so those that it replaced are not its history. */
static bool history_knows(const struct spot *spot) {
    const struct message_list *list = spot->list;
    const struct surface_memory *memory = table_find(&list->a2ui->surfaces, &spot->surface->entry);
    return list->carrier != CARRIER_BARE &&
           (list->a2ui->missed_a_list ||
            (memory && memory->state != SURFACE_UNSEEN && memory->sole_source != list->serial));
}

void surface_require(const struct spot *spot) {
    struct contents *contents = &spot->surface->contents;
    bool is_first = spot->surface->state == SURFACE_UNSEEN;
    if (spot->surface->state != SURFACE_LIVE && spot->dialect == DIALECT_0_8) {
        contents->implicit = true;
        contents->inherited = history_knows(spot);
    } else if (spot->surface->state != SURFACE_LIVE) {
        judge_absent_surface(spot);
    }
    /* A list that was missed may have made the surface anew, with another catalog. */
    if (is_first && contents->inherited && !spot->list->a2ui->missed_a_list &&
        !context_of(spot)->payload_lost_at && memory_if_live(spot)) {
        contents->catalog = memory_if_live(spot)->catalog;
    }
    set_state(spot, SURFACE_LIVE);
}

void surface_begin_rendering(const struct spot *spot, struct jvalue root,
                             struct jvalue catalog_id) {
    struct contents *contents = &spot->surface->contents;
    bool is_first = !contents->named_root;
    contents->named_root = component_get(spot, root);
    if (jvalue_exists(catalog_id)) {
        contents->catalog = catalog_named(spot->list->a2ui, catalog_id);
    } else if (!contents->created) {
        contents->catalog = catalog_of_0_8(spot->list->a2ui);
    }
    set_state(spot, SURFACE_LIVE);
    if (is_first && contents->named_root) {
        components_take_catalog(contents);
    }
}

void surface_delete(const struct spot *spot) {
    forget_contents(spot->list->a2ui, spot->surface);
    set_state(spot, SURFACE_DELETED);
}
