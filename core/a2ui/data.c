/* An update makes the containers on its way: an array before an index, and otherwise an object. */
#include "core/a2ui/data.h"

#include "core/json/scan.h"

enum { RENDERERS_HIGHEST_INDEX = 10000 };
/* Each bounds what a short message can cost. */
enum { WIDEST_GAP = 256, LONGEST_ENTRY_PATH = 1024, MOST_ENTRY_DEPTH = 16 };
/* Well above what opening the longest path wastes, or each update would compact the tree. */
enum { LEAST_WASTE_BYTES = 64 * 1024 };

struct update {
    struct tree *tree;
    bool is_0_8;
    const char *refusal; /* why the renderer throws */
};

static bool refuse(struct update *update, const char *why) {
    update->refusal = why;
    return false;
}

static bool add_json(struct tree *tree, struct slice json, struct jnode *node) {
    size_t depth;
    return tree_add_text(tree, json, node) && tree_read(tree, node, &depth);
}

static struct jnode *item_slot(struct update *update, struct jnode array, struct slice step) {
    struct tree *tree = update->tree;
    size_t index = path_index(step);
    size_t count = tree_container(tree, array)->count;
    struct jnode null;
    if (index > RENDERERS_HIGHEST_INDEX) {
        refuse(update, index == SIZE_MAX ? "has a step into an array that is no index"
                                         : "has an index above 10000");
        return NULL;
    }
    if (index >= count + WIDEST_GAP) {
        tree_fail(tree, TREE_TOO_COSTLY);
    }
    for (; count <= index && tree->status == TREE_OK; count++) {
        if (tree_add_text(tree, SLICE("null"), &null)) {
            tree_insert_children(tree, array, count, &null, 1);
        }
    }
    return tree->status == TREE_OK ? &tree_container(tree, array)->children[index] : NULL;
}

/* Where the step leads in an open container. What was not there is now null. */
static struct jnode *slot_at(struct update *update, struct jnode parent, struct slice step) {
    struct tree *tree = update->tree;
    struct jnode *slot = NULL;
    struct jnode null;
    if (!tree_is_object(tree, parent)) {
        return item_slot(update, parent, step);
    }
    bool is_there = tree_find_member(tree, parent, step, &slot) &&
                    (slot || (tree_add_text(tree, SLICE("null"), &null) &&
                              tree_set_member(tree, parent, step, null) &&
                              tree_find_member(tree, parent, step, &slot)));
    return is_there ? slot : NULL;
}

static bool replace(struct tree *tree, struct jnode *slot, struct slice json) {
    tree->waste_bytes += extent_bytes(tree_measure(tree, *slot));
    return add_json(tree, json, slot);
}

static bool make_container(struct update *update, struct jnode *slot, struct slice next_step) {
    enum jkind kind = data_kind(update->tree, *slot);
    if (kind > J_NULL && kind < J_ARRAY && !update->is_0_8) {
        return refuse(update, "leads through a value that is no object or array");
    }
    bool is_array = !update->is_0_8 && path_index(next_step) != SIZE_MAX;
    return (kind >= J_ARRAY || replace(update->tree, slot, is_array ? SLICE("[]") : SLICE("{}"))) &&
           tree_open(update->tree, slot);
}

static void set_below(struct update *update, struct jnode *root, struct slice path,
                      struct jvalue value) {
    struct tree *tree = update->tree;
    struct jnode *slot = root;
    struct jnode parent = {0};
    struct path_walk walk;
    path_begin(&walk, path, update->is_0_8);
    for (size_t steps = 0; slot && path_next(&walk); steps++) {
        bool goes_on = steps < MOST_PATH_STEPS ? make_container(update, slot, walk.step)
                                               : tree_fail(tree, TREE_TOO_DEEP);
        parent = *slot;
        slot = goes_on ? slot_at(update, parent, walk.step) : NULL;
    }
    if (slot && replace(tree, slot, jvalue_exists(value) ? jvalue_source(value) : SLICE("null")) &&
        !jvalue_exists(value) && tree_is_object(tree, parent)) {
        tree->waste_bytes += 2 * sizeof *slot + path.size;
        *slot = (struct jnode){0};
    }
}

static bool has_reserved_step(struct slice path) {
    static const char *const reserved[] = {"__proto__", "constructor", "prototype"};
    struct path_walk walk;
    path_begin(&walk, path, false);
    while (path_next(&walk)) {
        if (slice_find(walk.step, reserved, COUNT_OF(reserved)) < COUNT_OF(reserved)) {
            return true;
        }
    }
    return false;
}

/* Returns why the renderer refuses it, or NULL. */
static const char *set(const struct spot *spot, struct slice path, struct jvalue value) {
    static const struct jvalue empty = {"{}", 2, J_OBJECT, false};
    struct contents *contents = &spot->surface->contents;
    struct document *data = &contents->data;
    struct tree_budget *budget = &spot->list->a2ui->data_budget;
    struct update update = {&data->tree, spot->dialect == DIALECT_0_8, NULL};
    struct path_walk first;
    path_begin(&first, path, update.is_0_8);
    if (!path_next(&first)) {
        contents->data_status = document_set(data, budget, value.kind > J_NULL ? value : empty);
        return NULL;
    }
    if (!update.is_0_8 && has_reserved_step(path)) {
        return "has a step that JavaScript reserves";
    }
    if (contents->data_status == TREE_OK && !document_is_known(data)) {
        contents->data_status = document_set(data, budget, empty);
    }
    struct jnode root = data_root(contents);
    if (jnode_exists(root) &&
        (jvalue_exists(value) || jnode_exists(data_find(&data->tree, root, path, false).node))) {
        set_below(&update, &data->root, path, value);
    }
    const struct tree *tree = &data->tree;
    if (tree->status != TREE_OK) {
        contents->data_status = tree->status;
        document_forget(data);
    } else if (tree->waste_bytes > tree->bytes / 3 && (tree->waste_bytes > LEAST_WASTE_BYTES ||
                                                       tree->waste_bytes > budget->max_bytes / 8)) {
        contents->data_status = document_compact(data);
    }
    return update.refusal;
}

static void lose(const struct spot *spot, enum tree_status status) {
    spot->surface->contents.data_status = status;
    document_forget(&spot->surface->contents.data);
}

static void note_limit(const struct spot *spot) {
    if (spot->surface->contents.data_status != TREE_OK) {
        a2ui_skip_data(spot->list->a2ui, spot->surface->contents.data_status);
    }
}

void data_update(const struct spot *spot, struct slice path, struct jvalue value) {
    struct contents *contents = &spot->surface->contents;
    const char *refusal = set(spot, path, value);
    note_limit(spot);
    if (refusal && !contents->inherited && !contents->data_is_doubtful) {
        fault(spot, CHECK_PATH_REFUSED, "/path", path,
              "the path %s of updateDataModel %s; correct it, or replace the value above it",
              show_name(path).text, refusal);
    }
    contents->data_is_doubtful |= refusal != NULL;
}

struct entry_path {
    size_t size;
    size_t depth;
    char text[LONGEST_ENTRY_PATH];
};

static bool entry_path_push(struct entry_path *path, struct slice key) {
    if (key.size >= sizeof path->text - path->size) {
        return false;
    }
    path->text[path->size++] = '/';
    if (key.size) {
        memcpy(path->text + path->size, key.data, key.size);
    }
    path->size += key.size;
    return true;
}

/* The renderer reads a string that holds an object or an array as that. */
static void set_entry(const struct spot *spot, struct slice path, struct jvalue value) {
    struct buffer storage = scratch_buffer(context_of(spot));
    if (jvalue_looks_like_container(value)) {
        struct slice text = jvalue_text(value, &storage);
        struct jvalue parsed = text.data ? scan_json(text, SCAN_MAX_DEPTH).value : NO_JVALUE;
        if (!text.data) {
            lose(spot, TREE_NO_MEMORY);
        }
        value = jvalue_exists(parsed) ? parsed : value;
    }
    spot->surface->contents.data_is_doubtful |= set(spot, path, value) != NULL;
    buffer_fini(&storage);
}

static void set_entries(const struct spot *spot, struct entry_path *path, struct jvalue entries) {
    enum { KEY, MAP, FIRST_SCALAR };
    static const char *const names[] = {"key", "valueMap", "valueString", "valueNumber",
                                        "valueBoolean"};
    struct contents *contents = &spot->surface->contents;
    size_t size = path->size;
    for (struct jwalk walk = jwalk_items(entries); jwalk_next(&walk); path->size = size) {
        struct jvalue found[COUNT_OF(names)];
        jvalue_pick(walk.value, COUNT_OF(names), names, found);
        size_t scalar = FIRST_SCALAR;
        while (scalar + 1 < COUNT_OF(names) && !jvalue_exists(found[scalar])) {
            scalar++;
        }
        if (path->depth == MOST_ENTRY_DEPTH ||
            !entry_path_push(path, text_of(context_of(spot), found[KEY]))) {
            lose(spot, TREE_TOO_DEEP);
        } else if (found[KEY].kind == J_STRING && found[MAP].kind == J_ARRAY) {
            path->depth++;
            set_entries(spot, path, found[MAP]);
            path->depth--;
        } else if (found[KEY].kind == J_STRING && jvalue_exists(found[scalar])) {
            set_entry(spot, (struct slice){path->text, path->size}, found[scalar]);
        } else {
            contents->data_is_doubtful = true;
        }
    }
}

/* The package's two renderers for v0.8 differ on whether the entries replace what is at the path.
 * Adding to it leaves more data, and so fewer symptoms. */
void data_update_entries(const struct spot *spot, struct slice path, struct jvalue entries) {
    struct entry_path whole = {0};
    if (entry_path_push(&whole, path)) {
        set_entries(spot, &whole, entries);
    } else {
        lose(spot, TREE_TOO_DEEP);
    }
    note_limit(spot);
}
