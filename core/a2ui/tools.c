/* A2UI that tool calls carry: in any tool's result, and in the arguments of render_a2ui. */
#include "core/a2ui/carriers.h"

#include <stdlib.h>

struct jvalue result_parse(struct a2ui_rules *rules, struct jvalue content,
                           struct buffer storage[2]) {
    if (content.kind != J_STRING || !mentions(content, SLICE(OPERATIONS_KEY))) {
        return NO_JVALUE;
    }
    struct jvalue result = a2ui_parse_string(rules, content, &storage[0]);
    /* It may have been serialised twice. */
    return result.kind == J_STRING ? a2ui_parse_string(rules, result, &storage[1]) : result;
}

struct jvalue result_operations(struct jvalue result) {
    return jvalue_if(jvalue_get(result, OPERATIONS_KEY), J_ARRAY);
}

static void note_partial_surfaces(const struct message_list *list) {
    for (const struct surface *surface = STAILQ_FIRST(&list->in_order); surface;
         surface = STAILQ_NEXT(surface, link)) {
        struct surface_memory *memory = table_find(&list->a2ui->surfaces, &surface->entry);
        if (memory && surface->contents.created) {
            memory->partial_at = surface->contents.inherited ? list->a2ui->ctx->place.index : 0;
        }
    }
}

static void judge_result(struct a2ui *a2ui, struct jvalue messages) {
    struct message_list *list = a2ui ? list_new(a2ui, CARRIER_RESULT) : NULL;
    if (list) {
        apply_messages(list,
                       (struct origin){.place = a2ui->ctx->place, .array = "/" OPERATIONS_KEY},
                       messages);
        judge_end_of_lists(list);
        note_partial_surfaces(list);
        list_free(list);
    }
}

void a2ui_on_result(struct a2ui_rules *rules, struct jvalue content) {
    if (!a2ui_applies(rules->ctx)) {
        return;
    }
    struct buffer storage[2] = {scratch_buffer(rules->ctx), scratch_buffer(rules->ctx)};
    struct jvalue messages = result_operations(result_parse(rules, content, storage));
    if (jvalue_exists(messages)) {
        judge_result(a2ui_get(rules), messages);
    }
    buffer_fini(&storage[0]);
    buffer_fini(&storage[1]);
}

/* A new attempt retries those that began inside a call which is still waiting. */
static void note_retries(struct a2ui *a2ui, int64_t waiting_since) {
    struct render_attempt *latest = SLIST_FIRST(&a2ui->run.unretried);
    while (waiting_since != NO_EVENT && latest && latest->started_at > waiting_since) {
        latest->retried = true;
        SLIST_REMOVE_HEAD(&a2ui->run.unretried, unretried_link);
        latest = SLIST_FIRST(&a2ui->run.unretried);
    }
}

void a2ui_on_render_start(struct a2ui_rules *rules, struct render_attempt **holder,
                          int64_t waiting_since) {
    struct a2ui *a2ui = a2ui_get(rules);
    struct render_attempt *attempt =
        a2ui ? a2ui_allocate(a2ui, &a2ui->run.bytes, sizeof *attempt) : NULL;
    if (attempt) {
        *holder = attempt;
        note_retries(a2ui, waiting_since);
        attempt->holder = holder;
        attempt->serial = ++a2ui->serials;
        attempt->started_at = rules->ctx->place.index;
        STAILQ_INIT(&attempt->faults);
        STAILQ_INSERT_TAIL(&a2ui->run.attempts, attempt, link);
        SLIST_INSERT_HEAD(&a2ui->run.unretried, attempt, unretried_link);
    }
}

static void note_attempted_surface(const struct message_list *list) {
    struct render_attempt *attempt = list->attempt;
    const struct surface *surface = STAILQ_FIRST(&list->in_order);
    struct surface_memory *memory = surface ? memory_get(list->a2ui, &surface->entry) : NULL;
    attempt->surface = memory;
    if (memory && memory->last_attempt < attempt->serial) {
        memory->last_attempt = attempt->serial;
    }
}

void a2ui_on_arguments(struct a2ui_rules *rules, struct render_attempt *attempt, struct place end,
                       const struct scan_result *arguments) {
    if (arguments->status == SCAN_TOO_DEEP) {
        a2ui_on_missed_list(rules, SKIP_NESTING);
    }
    struct a2ui *a2ui = arguments->status == SCAN_OK ? a2ui_get(rules) : NULL;
    struct message_list *list = a2ui ? list_new(a2ui, CARRIER_ARGUMENTS) : NULL;
    if (list) {
        list->attempt = attempt;
        apply_arguments(list, (struct origin){.place = end}, arguments->value);
        judge_end_of_lists(list);
        note_attempted_surface(list);
        list_free(list);
    }
}

static bool was_retried(const struct render_attempt *attempt) {
    return attempt->retried ||
           (attempt->surface && attempt->surface->last_attempt > attempt->serial);
}

/* The faults of a retried attempt are lowered to info. Final attempts go first, so that a fault
 * which one of them repeats keeps its severity. */
void attempts_release(struct a2ui *a2ui, bool retry_was_possible) {
    for (int lowered = 0; lowered <= 1; lowered++) {
        for (const struct render_attempt *attempt = STAILQ_FIRST(&a2ui->run.attempts); attempt;
             attempt = STAILQ_NEXT(attempt, link)) {
            if ((retry_was_possible || was_retried(attempt)) == lowered) {
                faults_release(a2ui, attempt, lowered);
            }
        }
    }
}

void attempts_free(struct a2ui *a2ui) {
    for (struct render_attempt *next, *at = STAILQ_FIRST(&a2ui->run.attempts); at; at = next) {
        next = STAILQ_NEXT(at, link);
        *at->holder = NULL;
        faults_free(at);
        free(at);
    }
}
