#include "core/conversation/client_patch.h"

#include "core/json/patch.h"

/* A short step can cost as much as the value is large, so such work goes to chat_spend(). */
enum { BYTES_READ_PER_STEP = 32, ITEMS_SHIFTED_PER_STEP = 64 };

/* A tree frees nothing, so a change is undone by putting the old node back. */
struct change {
    struct jnode parent; /* absent for the root */
    struct jnode key;    /* in an object */
    size_t index;        /* in an array */
    struct jnode before; /* each is absent where there was, or is, nothing */
    struct jnode after;
};

struct patcher {
    struct chat *chat;
    struct tree *tree;
    struct jnode *root;
    struct buffer changes;
    struct buffer pointer;
};

/* Where a pointer leads. `key` and `node` are valid until the next locate() or change. */
struct target {
    struct jnode parent;
    struct jnode *node; /* NULL if nothing is there */
    struct slice key;
    size_t index; /* may be past the end */
    size_t depth;
    bool has_odd_index; /* such as 01, which the client's test for existence does not find */
};

static struct slice unescape_in_place(struct slice token) {
    return pointer_unescape(token, (char *)token.data);
}

static bool find_item(const struct container *array, struct target *target) {
    struct slice key = target->key;
    bool is_end = slice_is(key, "-");
    target->index = is_end ? array->count : 0;
    target->has_odd_index = key.size == 0 || (key.size > 1 && key.data[0] == '0');
    for (size_t i = 0; !is_end && i < key.size; i++) {
        unsigned digit = (unsigned)(key.data[i] - '0');
        if (digit > 9) {
            return false;
        }
        target->index = target->index > array->count ? target->index : target->index * 10 + digit;
    }
    target->node = target->index < array->count ? &array->children[target->index] : NULL;
    return true;
}

static bool descend(struct tree *tree, struct target *target, struct slice key) {
    bool is_banned = slice_is(key, "__proto__") ||
                     (slice_is(key, "prototype") && slice_is(target->key, "constructor"));
    if (is_banned || !target->node || target->has_odd_index || !tree_open(tree, target->node) ||
        !target->node->is_open) {
        return false;
    }
    target->parent = *target->node;
    target->key = key;
    target->depth++;
    return tree_is_object(tree, target->parent)
               ? tree_find_member(tree, target->parent, key, &target->node)
               : find_item(tree_container(tree, target->parent), target);
}

static bool locate(struct patcher *patcher, struct jvalue pointer, struct target *target) {
    *target = (struct target){.node = patcher->root, .key = SLICE("")};
    buffer_clear(&patcher->pointer);
    if (!jvalue_append_text(pointer, &patcher->pointer)) {
        return pointer.kind == J_STRING && tree_fail(patcher->tree, TREE_NO_MEMORY);
    }
    struct slice path = buffer_slice(&patcher->pointer);
    bool is_found = jvalue_is_pointer(pointer);
    for (slice_split(&path, '/'); is_found && path.data;) {
        is_found = descend(patcher->tree, target, unescape_in_place(slice_split(&path, '/')));
    }
    return is_found;
}

static bool locate_existing(struct patcher *patcher, struct jvalue pointer, struct target *target) {
    return locate(patcher, pointer, target) && target->node && !target->has_odd_index;
}

static bool change_item(struct patcher *patcher, struct jnode array, size_t index,
                        struct jnode before, struct jnode after) {
    struct container *items = tree_container(patcher->tree, array);
    if (jnode_exists(before) && jnode_exists(after)) {
        items->children[index] = after;
        return true;
    }
    if (!chat_spend(patcher->chat, (items->count - index) / ITEMS_SHIFTED_PER_STEP)) {
        return false;
    }
    if (jnode_exists(after)) {
        return tree_insert_children(patcher->tree, array, index, &after, 1);
    }
    tree_remove_item(patcher->tree, array, index);
    return true;
}

/* An absent `node` removes what is there. In an array, `inserts` keeps that. */
static bool put(struct patcher *patcher, struct target target, struct jnode node, bool inserts) {
    struct tree *tree = patcher->tree;
    bool is_item = tree_is_array(tree, target.parent);
    struct change change = {.parent = target.parent, .after = node};
    if (target.node && !(is_item && inserts)) {
        change.before = *target.node;
    }
    if (is_item) {
        size_t count = tree_container(tree, target.parent)->count;
        change.index = target.index < count ? target.index : count;
        if (!change_item(patcher, target.parent, change.index, change.before, node)) {
            return false;
        }
    } else if (target.node) {
        *target.node = node;
    } else if (!tree_set_member(tree, target.parent, target.key, node) ||
               !tree_find_member(tree, target.parent, target.key, &target.node)) {
        return false;
    }
    if (target.node && tree_is_object(tree, target.parent)) {
        change.key = target.node[-1];
    }
    return buffer_append(&patcher->changes, BYTES_OF(change)) || tree_fail(tree, TREE_NO_MEMORY);
}

static bool undo(struct patcher *patcher, const struct change *change) {
    struct tree *tree = patcher->tree;
    if (tree_is_array(tree, change->parent)) {
        return change_item(patcher, change->parent, change->index, change->after, change->before);
    }
    if (!jnode_exists(change->parent)) {
        *patcher->root = change->before;
        return true;
    }
    struct slice name = tree_key_name(tree, change->key, &patcher->pointer);
    return name.data && tree_set_member(tree, change->parent, name, change->before);
}

static bool fits_depth(struct tree *tree, const struct target *target, size_t depth) {
    return target->depth + depth <= tree->budget->max_depth || tree_fail(tree, TREE_TOO_DEEP);
}

static bool pay_to_read(struct patcher *patcher, struct jnode node) {
    return chat_spend(patcher->chat,
                      extent_bytes(tree_measure(patcher->tree, node)) / BYTES_READ_PER_STEP);
}

static bool apply_value(struct patcher *patcher, const struct patch_step *step) {
    struct tree *tree = patcher->tree;
    struct target target;
    struct jnode node;
    size_t depth;
    if (!(step->op == PATCH_REPLACE ? locate_existing : locate)(patcher, step->path, &target) ||
        !jvalue_exists(step->value) || !tree_adopt(tree, step->value, &node, &depth)) {
        return false;
    }
    if (step->op == PATCH_TEST) {
        return target.node && pay_to_read(patcher, *target.node) &&
               tree_equal(tree, &node, target.node);
    }
    bool is_past_end = tree_is_array(tree, target.parent) &&
                       target.index > tree_container(tree, target.parent)->count;
    return !is_past_end && fits_depth(tree, &target, depth) &&
           put(patcher, target, node, step->op == PATCH_ADD);
}

static bool apply_remove(struct patcher *patcher, const struct target *target) {
    struct jnode left = {0};
    return (target->depth || tree_add_text(patcher->tree, SLICE("null"), &left)) &&
           put(patcher, *target, left, false);
}

/* An index past the end means the end here. */
static bool apply_move_or_copy(struct patcher *patcher, const struct patch_step *step) {
    struct tree *tree = patcher->tree;
    struct target source;
    struct target target;
    if (!locate(patcher, step->path, &target) || !locate_existing(patcher, step->from, &source)) {
        return false;
    }
    struct jnode node = *source.node;
    bool is_deeper = target.depth > source.depth;
    if ((is_deeper || step->op == PATCH_COPY) && !pay_to_read(patcher, node)) {
        return false;
    }
    return (step->op == PATCH_COPY ? tree_copy(tree, node, &node)
                                   : apply_remove(patcher, &source)) &&
           locate(patcher, step->path, &target) &&
           (!is_deeper || fits_depth(tree, &target, tree_depth(tree, node))) &&
           put(patcher, target, node, true);
}

static bool apply_step(struct patcher *patcher, struct patch_step step) {
    struct target target;
    switch (step.op) {
    case PATCH_UNKNOWN_OP:
        return true;
    case PATCH_REMOVE:
        return locate_existing(patcher, step.path, &target) && apply_remove(patcher, &target);
    case PATCH_MOVE:
    case PATCH_COPY:
        return apply_move_or_copy(patcher, &step);
    default:
        return apply_value(patcher, &step);
    }
}

bool client_patch(struct chat *chat, struct tree *tree, struct jnode *root, struct jvalue steps) {
    struct patcher patcher = {chat, tree, root, scratch_buffer(chat->ctx),
                              scratch_buffer(chat->ctx)};
    bool applies = true;
    for (struct jwalk walk = jwalk_items(steps); applies && jwalk_next(&walk);) {
        applies = apply_step(&patcher, patch_read_step(walk.value));
    }
    const struct change *changes = (const void *)patcher.changes.data;
    size_t left = applies || tree->status != TREE_OK ? 0 : patcher.changes.size / sizeof *changes;
    while (left && !chat_is_lost(chat) && undo(&patcher, &changes[left - 1])) {
        left--;
    }
    buffer_fini(&patcher.changes);
    buffer_fini(&patcher.pointer);
    return applies;
}
