#include "core/json/patch.h"

#include "core/json/pointer.h"

struct patch_step patch_read_step(struct jvalue item) {
    static const char *const members[] = {"op", "path", "from", "value"};
    static const char *const ops[] = {"add", "remove", "replace", "move", "copy", "test"};
    struct jvalue found[COUNT_OF(members)];
    jvalue_pick(item, COUNT_OF(members), members, found);
    enum patch_op op = slice_find(JVALUE_PREFIX(found[0]), ops, PATCH_UNKNOWN_OP);
    return (struct patch_step){op, found[0], found[1], found[2], found[3], item.kind == J_OBJECT};
}

void patch_read(struct patch *patch, struct jvalue steps) {
    patch->steps = steps;
    patch->read_count = 0;
    patch->rest = jwalk_items(steps);
    while (patch->read_count < PATCH_READ_STEPS && jwalk_next(&patch->rest)) {
        patch->read[patch->read_count++] = patch_read_step(patch->rest.value);
    }
}

bool patch_next(struct patch_walk *walk) {
    if (++walk->index < walk->patch->read_count) {
        walk->step = walk->patch->read[walk->index];
    } else if (walk->index >= PATCH_READ_STEPS && jwalk_next(&walk->rest)) {
        walk->step = patch_read_step(walk->rest.value);
    } else {
        return false;
    }
    return true;
}

bool patch_copies(struct jvalue steps) {
    /* The word is there, unless an escape spells it. */
    if (steps.kind != J_ARRAY ||
        (!memmem(steps.start, steps.size, "copy", 4) && !memchr(steps.start, '\\', steps.size))) {
        return false;
    }
    for (struct jwalk walk = jwalk_items(steps); jwalk_next(&walk);) {
        if (jvalue_is(jvalue_get(walk.value, "op"), "copy")) {
            return true;
        }
    }
    return false;
}

struct patcher {
    struct document *document;
    struct tree *tree;
    struct buffer path_text;
    struct buffer from_text;
    struct buffer token;
    struct patch_result result;
};

/* Where a pointer leads. `key` is valid until the next locate(). */
struct target {
    struct jnode parent; /* open; absent for the root */
    struct jnode *node;  /* NULL if nothing is there yet */
    struct slice key;
    size_t index;
    size_t depth;
};

static bool refuse(struct patcher *patcher, const char *cause) {
    patcher->result.cause = cause;
    return false;
}

/* A short step can cost as much as the document is large. Such work is counted in bytes of tree
 * copied, and each byte of patch pays some off, so that the total stays linear in the input. */
enum { WORK_PAID_PER_PATCH_BYTE = 256, ITEMS_SHIFTED_PER_WORK = 16 };

static void pay_for_work(struct tree_budget *budget, size_t patch_bytes) {
    uint64_t paid = (uint64_t)patch_bytes * WORK_PAID_PER_PATCH_BYTE;
    budget->work_owed -= paid < budget->work_owed ? (size_t)paid : budget->work_owed;
}

static bool owe_work(struct tree *tree, size_t work) {
    struct tree_budget *budget = tree->budget;
    if (work > budget->max_bytes - budget->work_owed) {
        return tree_fail(tree, TREE_TOO_COSTLY);
    }
    budget->work_owed += work;
    return true;
}

/* For inserting or removing at `target`. */
static bool owe_shift(struct tree *tree, const struct target *target) {
    if (!tree_is_array(tree, target->parent)) {
        return true;
    }
    size_t shifted = tree_container(tree, target->parent)->count - target->index;
    return owe_work(tree, shifted / ITEMS_SHIFTED_PER_WORK);
}

static struct slice unescape_token(struct slice token, struct buffer *out) {
    if (!memchr(token.data, '~', token.size)) {
        return token;
    }
    buffer_clear(out);
    if (!buffer_reserve(out, token.size)) {
        return NO_SLICE;
    }
    return pointer_unescape(token, out->data);
}

/* SIZE_MAX if the token names no place from 0 to `length`. */
static size_t read_index(struct slice token, size_t length) {
    if (slice_is(token, "-")) {
        return length;
    }
    size_t index = token.size == 0 || (token.size > 1 && token.data[0] == '0') ? SIZE_MAX : 0;
    for (size_t i = 0; i < token.size && index <= length; i++) {
        unsigned digit = (unsigned)(token.data[i] - '0');
        index = digit > 9 ? SIZE_MAX : index * 10 + digit;
    }
    return index <= length ? index : SIZE_MAX;
}

/* Moves the target down to its child `key`. */
static bool descend(struct patcher *patcher, struct target *target) {
    struct tree *tree = patcher->tree;
    if (!target->node) {
        return refuse(patcher, "its parent does not exist");
    }
    if (!tree_open(tree, target->node)) {
        return false;
    }
    if (!target->node->is_open) {
        return refuse(patcher, "it leads through a value that has no members");
    }
    target->parent = *target->node;
    target->depth++;
    struct container *parent = tree_container(tree, target->parent);
    if (parent->is_object) {
        return tree_find_member(tree, target->parent, target->key, &target->node);
    }
    target->index = read_index(target->key, parent->count);
    target->node = target->index < parent->count ? &parent->children[target->index] : NULL;
    return target->index != SIZE_MAX || refuse(patcher, "an array on the way has no such index");
}

static bool locate(struct patcher *patcher, struct slice path, struct target *target) {
    *target = (struct target){.node = &patcher->document->root};
    slice_split(&path, '/');
    while (path.data) {
        target->key = unescape_token(slice_split(&path, '/'), &patcher->token);
        if (!target->key.data) {
            return tree_fail(patcher->tree, TREE_NO_MEMORY);
        }
        if (!descend(patcher, target)) {
            return false;
        }
    }
    return true;
}

static bool locate_existing(struct patcher *patcher, struct slice path, struct target *target) {
    return locate(patcher, path, target) && (target->node || refuse(patcher, "nothing is there"));
}

static void count_as_waste(struct tree *tree, struct jnode node) {
    tree->waste_bytes += extent_bytes(tree_measure(tree, node));
}

enum { LEAST_WASTE_BYTES = 4 * 1024, MOST_WASTE_PARTS = 3 };

/* It is due once a third of the tree is waste, which keeps the work linear, or if room runs out. */
static bool compact_if_due(struct patcher *patcher) {
    struct tree *tree = patcher->tree;
    bool is_paid_for = tree->waste_bytes >= tree->bytes / MOST_WASTE_PARTS;
    bool is_cramped = tree->waste_bytes > tree_room_bytes(tree);
    if (tree->waste_bytes < LEAST_WASTE_BYTES || !(is_paid_for || is_cramped)) {
        return true;
    }
    if (!is_paid_for && !owe_work(tree, tree->bytes / 2)) {
        return false;
    }
    enum tree_status status = document_compact(patcher->document);
    return status == TREE_OK || tree_fail(tree, status);
}

/* Takes the target's node out of its parent. The root leaves null behind. */
static bool detach(struct tree *tree, const struct target *target) {
    if (tree_is_array(tree, target->parent)) {
        tree->waste_bytes += sizeof(struct jnode);
        tree_remove_item(tree, target->parent, target->index);
    } else if (jnode_exists(target->parent)) {
        tree->waste_bytes += 2 * sizeof(struct jnode) + target->key.size;
        *target->node = (struct jnode){0};
    } else {
        tree->waste_bytes += strlen("null");
        return tree_add_text(tree, SLICE("null"), target->node);
    }
    return true;
}

static bool attach(struct tree *tree, const struct target *target, struct jnode node,
                   bool replaces_item) {
    if (tree_is_array(tree, target->parent) && !replaces_item) {
        return owe_shift(tree, target) &&
               tree_insert_children(tree, target->parent, target->index, &node, 1);
    }
    if (!target->node) {
        return tree_set_member(tree, target->parent, target->key, node);
    }
    count_as_waste(tree, *target->node);
    *target->node = node;
    return true;
}

/* For a new value of `depth` at `target`. */
static bool fits_depth(struct document *document, const struct target *target, size_t depth) {
    depth += target->depth;
    if (depth > document->depth) {
        document->depth = depth;
    }
    return depth <= document->tree.budget->max_depth || tree_fail(&document->tree, TREE_TOO_DEEP);
}

static bool apply_test(struct patcher *patcher, const struct target *target, struct jnode expected,
                       size_t depth) {
    struct tree *tree = patcher->tree;
    if (!tree_equal(tree, &expected, target->node)) {
        return tree->status == TREE_OK && refuse(patcher, "the value there differs");
    }
    /* A short value can equal a long one, as 1 does 1.000... Keeping the short one means that the
     * next test does not read the long one again. */
    struct tree_extent extent = tree_measure(tree, expected);
    if (tree_measure(tree, *target->node).text_bytes > 2 * extent.text_bytes) {
        return fits_depth(patcher->document, target, depth) && attach(tree, target, expected, true);
    }
    tree->waste_bytes += extent_bytes(extent);
    return true;
}

static bool apply_value(struct patcher *patcher, const struct patch_step *step, struct slice path) {
    struct tree *tree = patcher->tree;
    struct target target;
    struct jnode node;
    size_t depth;
    if (!(step->op == PATCH_ADD ? locate : locate_existing)(patcher, path, &target) ||
        !tree_add_text(tree, jvalue_source(step->value), &node) ||
        !tree_read(tree, &node, &depth)) {
        return false;
    }
    if (step->op == PATCH_TEST) {
        return apply_test(patcher, &target, node, depth);
    }
    return fits_depth(patcher->document, &target, depth) &&
           attach(tree, &target, node, step->op == PATCH_REPLACE);
}

static bool apply_remove(struct patcher *patcher, struct slice path) {
    struct target target;
    if (!locate_existing(patcher, path, &target) || !owe_shift(patcher->tree, &target)) {
        return false;
    }
    count_as_waste(patcher->tree, *target.node);
    return detach(patcher->tree, &target);
}

static bool locate_source(struct patcher *patcher, struct slice from, struct target *source) {
    return locate_existing(patcher, from, source) ||
           (patcher->result.cause && refuse(patcher, "its 'from' does not exist"));
}

static bool apply_copy(struct patcher *patcher, struct slice from, struct slice path) {
    struct tree *tree = patcher->tree;
    struct target source;
    struct target target;
    struct jnode node;
    return locate_source(patcher, from, &source) && locate(patcher, path, &target) &&
           tree_copy(tree, *source.node, &node) &&
           fits_depth(patcher->document, &target, tree_depth(tree, node)) &&
           attach(tree, &target, node, false) &&
           owe_work(tree, extent_bytes(tree_measure(tree, node)));
}

/* Measuring what moved would cost its size, so assume that it was the deepest part, and measure
 * only when that estimate passes twice the limit: once for each `max_depth` levels moved. */
static bool deepen(struct document *document, size_t levels) {
    struct tree *tree = &document->tree;
    document->depth += levels;
    if (document->depth <= 2 * tree->budget->max_depth) {
        return true;
    }
    if (!owe_work(tree, tree->bytes)) {
        return false;
    }
    document->depth = tree_depth(tree, document->root);
    return document->depth <= tree->budget->max_depth || tree_fail(tree, TREE_TOO_DEEP);
}

static bool apply_move(struct patcher *patcher, struct slice from, struct slice path) {
    struct tree *tree = patcher->tree;
    struct target source;
    struct target target;
    if (!locate_source(patcher, from, &source) || !owe_shift(tree, &source)) {
        return false;
    }
    if (path.size > from.size && slice_starts_with(path, from) && path.data[from.size] == '/') {
        return refuse(patcher, "a value cannot move into its own child");
    }
    struct jnode node = *source.node;
    return detach(tree, &source) && locate(patcher, path, &target) &&
           attach(tree, &target, node, false) &&
           deepen(patcher->document, target.depth > source.depth ? target.depth - source.depth : 0);
}

static bool apply_step(struct patcher *patcher, const struct patch_step *step) {
    bool has_source = step->op == PATCH_MOVE || step->op == PATCH_COPY;
    struct slice path = jvalue_text(step->path, &patcher->path_text);
    struct slice from = has_source ? jvalue_text(step->from, &patcher->from_text) : path;
    if (!path.data || !from.data) {
        return tree_fail(patcher->tree, TREE_NO_MEMORY);
    }
    switch (step->op) {
    case PATCH_REMOVE:
        return apply_remove(patcher, path);
    case PATCH_MOVE:
        return apply_move(patcher, from, path);
    case PATCH_COPY:
        return apply_copy(patcher, from, path);
    default:
        return apply_value(patcher, step, path);
    }
}

struct patch_result patch_apply_read(struct document *document, const struct patch *patch) {
    struct tree_budget *budget = document->tree.budget;
    struct buffer empty = buffer_on_account(budget->account, SIZE_MAX);
    struct patcher patcher = {document, &document->tree, empty, empty, empty, {0}};
    pay_for_work(budget, patch->steps.size);
    enum tree_status status = document_load(document);
    if (status != TREE_OK) {
        return (struct patch_result){.status = status};
    }
    bool applies = true;
    for (struct patch_walk walk = patch_steps(patch); applies && patch_next(&walk);) {
        patcher.result.index = walk.index;
        patcher.result.step = walk.step;
        applies = patcher.result.step.op == PATCH_UNKNOWN_OP ||
                  (apply_step(&patcher, &patcher.result.step) && compact_if_due(&patcher));
    }
    patcher.result.status = document->tree.status;
    if (!applies) {
        document_forget(document);
    }
    buffer_fini(&patcher.path_text);
    buffer_fini(&patcher.from_text);
    buffer_fini(&patcher.token);
    return patcher.result;
}

struct patch_result patch_apply(struct document *document, struct jvalue steps) {
    struct patch patch;
    patch_read(&patch, steps);
    return patch_apply_read(document, &patch);
}
