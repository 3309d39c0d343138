/* Symptoms: paths that leave a finished surface blank. The surface is followed as it is drawn, with
 * all items of a template at once. A path that finds something in any of them is healthy. */
#include "core/a2ui/bindings.h"
#include "core/a2ui/survey.h"

enum { FREE_WORK = 1024, ITEMS_SEARCHED_FOR_NAMES = 4 };

/* A component, and the values that its relative paths start from. With none, they are unknown. */
struct start {
    struct component *component;
    size_t first_scope;
    size_t scope_count;
};

static size_t use_count(const struct survey *survey) {
    return survey->uses.size / sizeof(struct use);
}

static struct use *use_at(const struct survey *survey, size_t index) {
    return (struct use *)(void *)survey->uses.data + index;
}

static struct jnode scope_at(const struct survey *survey, size_t index) {
    return ((const struct jnode *)(const void *)survey->scopes.data)[index];
}

static void add_start(struct survey *survey, struct start start) {
    /* One with unknown scopes is the same wherever it comes from. */
    if (!start.scope_count) {
        if (start.component->node.marks & MARK_UNSCOPED) {
            return;
        }
        start.component->node.marks |= MARK_UNSCOPED;
    }
    buffer_append(&survey->starts, BYTES_OF(start));
}

static void add_items(struct survey *survey, struct jnode list) {
    size_t count = data_item_count(survey->tree, list);
    for (size_t i = 0; i < count && is_sound(survey); i++) {
        struct jnode item = data_item(survey->tree, list, i);
        survey->work_left--;
        if (jnode_exists(item)) {
            buffer_append(&survey->scopes, BYTES_OF(item));
        }
    }
}

/* v0.8's web renderer reads every binding in a template from the item, and others may not. */
static bool is_met_in_0_8_item(struct survey *survey, const struct start *start,
                               struct slice path) {
    bool is_met = !start->scope_count;
    for (size_t i = 0; start->first_scope && i < start->scope_count && !is_met && is_sound(survey);
         i++) {
        struct jnode item = scope_at(survey, start->first_scope + i);
        is_met = jnode_exists(find(survey, item, path_in_0_8_item(path), true).node);
    }
    return is_met;
}

static void follow_use(struct survey *survey, struct use *use, const struct start *start) {
    struct slice path = text_of(survey->ctx, use->path);
    bool is_absolute = path_is_absolute(path);
    if (is_0_8(use) && !use->repeated && !use->is_met) {
        use->is_met = is_met_in_0_8_item(survey, start, path);
    }
    if (!is_absolute && !start->scope_count) {
        use->is_met = true;
        if (use->repeated) {
            add_start(survey, (struct start){.component = use->repeated});
        }
        return;
    }
    size_t first_item = survey->scopes.size / sizeof(struct jnode);
    size_t count = is_absolute ? !use->is_expanded : start->scope_count;
    use->is_expanded = true;
    for (size_t i = 0; i < count && (use->repeated || !use->is_met) && is_sound(survey); i++) {
        struct jnode from = is_absolute ? survey->root : scope_at(survey, start->first_scope + i);
        struct jnode node = find(survey, from, path, is_0_8(use)).node;
        if (serves(survey, use, node)) {
            use->is_met = true;
            if (use->repeated) {
                add_items(survey, node);
            }
        } else if (data_kind(survey->tree, node) > J_NULL) {
            use->found = data_kind(survey->tree, node);
        }
    }
    size_t item_count = survey->scopes.size / sizeof(struct jnode) - first_item;
    if (item_count) {
        add_start(survey, (struct start){use->repeated, first_item, item_count});
    }
    for (size_t i = 0;
         (i == 0 || i < start->scope_count) && !use->is_met && !use->remedy && is_sound(survey);
         i++) {
        struct jnode scope =
            start->scope_count ? scope_at(survey, start->first_scope + i) : (struct jnode){0};
        look_for_remedy(survey, use, path, scope, i < (is_absolute ? 1 : ITEMS_SEARCHED_FOR_NAMES));
    }
}

static void add_use(struct survey *survey, struct use use) {
    use.owner = survey->collecting;
    buffer_append(&survey->uses, BYTES_OF(use));
}

static void add_binding(void *context, const struct binding *binding) {
    struct survey *survey = context;
    if (binding->is_shown && !(binding->is_input && survey->collecting->definition->type.basic)) {
        add_use(survey, (struct use){.path = binding->path, .may_be_input = binding->is_input});
    }
}

static void collect_uses(struct survey *survey, struct component *component) {
    struct node *node = &component->node;
    survey->collecting = component;
    node->marks |= MARK_SURVEYED;
    node->first_use = use_count(survey);
    bindings_visit(component->definition, add_binding, survey);
    for (size_t i = node->first_edge; i < node->end_edge; i++) {
        const struct edge *edge = edge_at(survey->graph, i);
        if (edge->link.path.kind == J_STRING) {
            add_use(survey, (struct use){.path = edge->link.path, .repeated = edge->child});
        }
    }
    node->end_use = use_count(survey);
}

/* Visits what is drawn with these scopes. The queue is chained by `next`. */
static void follow_start(struct survey *survey, struct start start, size_t serial) {
    struct component *last = start.component;
    last->node.next = NULL;
    last->node.last_start = serial;
    for (struct component *at = last; at && is_sound(survey); at = at->node.next) {
        if (!(at->node.marks & MARK_SURVEYED)) {
            collect_uses(survey, at);
        }
        survey->work_left -= 1 + (int64_t)(at->node.end_edge - at->node.first_edge);
        for (size_t i = at->node.first_use; i < at->node.end_use && is_sound(survey); i++) {
            survey->work_left -= 1 + use_at(survey, i)->path.size / PATH_BYTES_PER_WORK;
            follow_use(survey, use_at(survey, i), &start);
        }
        for (size_t i = at->node.first_edge; i < at->node.end_edge; i++) {
            const struct edge *edge = edge_at(survey->graph, i);
            if (edge->link.kind == LINK_SOFT ||
                (edge->link.kind == LINK_PLAIN && !start.scope_count)) {
                add_start(survey, (struct start){.component = edge->child});
            } else if (edge->link.kind == LINK_PLAIN && edge->child->node.last_start != serial) {
                edge->child->node.last_start = serial;
                edge->child->node.next = NULL;
                last = last->node.next = edge->child;
            }
        }
    }
}

enum path_kind { PATH_OF_INPUT, PATH_IN_USE };

static void note_path(struct survey *survey, enum path_kind kind, struct slice path) {
    a2ui_record(survey->graph->contents->last_batch.list->a2ui, &survey->path_bytes, &survey->paths,
                table_probe(&survey->ctx->hash_key, kind, path), sizeof(struct entry));
}

static void note_input(void *context, const struct binding *binding) {

    struct survey *survey = context;
    struct slice path = binding->is_input ? text_of(survey->ctx, binding->path) : NO_SLICE;
    struct path_walk walk;
    path_begin(&walk, path, false);
    for (size_t steps = 0; steps < MOST_PATH_STEPS && is_sound(survey) && path_next(&walk);
         steps++) {
        survey->work_left -= (walk.rest.data - path.data) / PATH_BYTES_PER_WORK;
        note_path(survey, PATH_OF_INPUT, slice_between(path.data, walk.rest.data));
    }
}

static void note_paths(struct survey *survey) {
    FOR_EACH_COMPONENT(component, survey->graph->contents) {
        bindings_visit(component->definition, note_input, survey);
    }
    for (size_t i = 0; i < use_count(survey); i++) {
        if (use_at(survey, i)->is_met) {
            note_path(survey, PATH_IN_USE, text_of(survey->ctx, use_at(survey, i)->path));
        }
    }
}

static bool has_path(const struct survey *survey, enum path_kind kind, struct slice path) {
    struct entry probe = table_probe(&survey->ctx->hash_key, kind, path);
    return table_find(&survey->paths, &probe);
}

/* What shows an input's value is empty until the user fills that. And if another component already
 * shows the value that was found, this one is waiting for one of its own. */
static bool is_healthy(const struct survey *survey, const struct use *use, struct slice path) {
    if (use->may_be_input) {
        return use->remedy != MAKE_RELATIVE;
    }
    bool is_guess = !use->found && (use->remedy == USE_NEAR_NAME || use->remedy == MAKE_ABSOLUTE);
    return has_path(survey, PATH_OF_INPUT, path) ||
           (is_guess &&
            has_path(survey, PATH_IN_USE, slice_of(path_corrected(survey, use, path).text)));
}

static void report_use(struct survey *survey, const struct use *use) {
    static const char *const reasons[] = {
        [MAKE_RELATIVE] = "starts at the top of the data model, and not at the template's item",
        [MAKE_ABSOLUTE] = "starts at the template's item, which has no such value",
        [USE_SLASHES] = "has dots or brackets, which do not separate steps",
        [USE_NEAR_NAME] = "names nothing in the data model"};
    const struct definition *definition = use->owner->definition;
    const struct spot *spot = &definition->spot;
    if (path_has_fault(definition, use->path) ||
        is_healthy(survey, use, text_of(survey->ctx, use->path))) {
        return;
    }
    struct pointer tail = a2ui_locate(spot->list->a2ui, definition->json, use->path);
    struct slice path = text_of(survey->ctx, use->path);
    const char *effect = use->repeated ? "shows no items" : "stays blank";
    if (use->found) {
        fault(spot, CHECK_TEMPLATE_WITHOUT_LIST, tail.text, path,
              "it shows no items, as its template's path %s leads to %s; send an array there, or "
              "point at the array",
              show_name(path).text, jkind_name(use->found));
    } else if (use->remedy != SEND_AN_OBJECT) {
        fault(spot, CHECK_BINDING_MISSES_DATA, tail.text, path,
              "it %s, as the path %s %s; write %s", effect, show_name(path).text,
              reasons[use->remedy],
              show_name(slice_of(path_corrected(survey, use, path).text)).text);
    } else if (!survey->has_blamed_root) {
        survey->has_blamed_root = true;
        fault(spot, CHECK_BINDING_MISSES_DATA, tail.text, path,
              "it %s, as the whole data model is %s, in which the path %s finds nothing; send an "
              "object",
              effect, jkind_name(data_kind(survey->tree, survey->root)), show_name(path).text);
    }
}

static void run_survey(struct survey *survey) {
    buffer_append(&survey->scopes, BYTES_OF(survey->root));
    add_start(survey, (struct start){survey->graph->root, 0, 1});
    for (size_t i = 0; i < survey->starts.size / sizeof(struct start) && is_sound(survey); i++) {
        follow_start(survey, ((struct start *)(void *)survey->starts.data)[i], i + 1);
    }
    bool has_noted_paths = false;
    for (size_t i = 0; is_sound(survey) && i < use_count(survey); i++) {
        const struct use *use = use_at(survey, i);
        if (!use->is_met && (use->found || use->remedy)) {
            if (!has_noted_paths) {
                note_paths(survey);
            }
            has_noted_paths = true;
            if (is_sound(survey)) {
                report_use(survey, use);
            }
        }
    }
}

void judge_blanks(const struct graph *graph) {
    struct contents *contents = graph->contents;
    struct a2ui *a2ui = contents->last_batch.list->a2ui;
    if (contents->data_is_doubtful || !document_is_known(&contents->data) ||
        !config_has_symptoms(a2ui->ctx->config)) {
        return;
    }
    /* Its three lists share the room that the components leave. */
    size_t room = limit_of(a2ui->ctx, AGUI_LIMIT_A2UI_BYTES) - a2ui->used_bytes;
    struct buffer empty = buffer_on_account(&a2ui->ctx->account, room / 3);
    struct survey survey = {.graph = graph,
                            .ctx = a2ui->ctx,
                            .tree = &contents->data.tree,
                            .root = data_root(contents),
                            .uses = empty,
                            .scopes = empty,
                            .starts = empty};
    survey.work_left = FREE_WORK + (int64_t)(contents->bytes + survey.tree->bytes);
    if (jnode_exists(survey.root)) {
        run_survey(&survey);
    }
    if (!jnode_exists(survey.root) || !is_sound(&survey)) {
        enum tree_status status =
            contents->data_status ? contents->data_status : survey.tree->status;
        a2ui_skip_data(a2ui, status                 ? status
                             : survey.work_left < 0 ? TREE_TOO_COSTLY
                                                    : TREE_TOO_LARGE);
    }
    buffer_fini(&survey.uses);
    buffer_fini(&survey.scopes);
    buffer_fini(&survey.starts);
    table_fini(&survey.paths, NULL);
    a2ui_refund(a2ui, &survey.path_bytes, survey.path_bytes);
}
