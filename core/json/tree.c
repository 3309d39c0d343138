/* A tree's memory: its text and its containers, and what they are charged. */
#include "core/json/tree.h"

#include <stdlib.h>

enum { MOST_TEXT_BYTES = INT32_MAX, SPARE_PARTS = 8, LEAST_SPARE_BYTES = 48 };

static bool charge(struct tree *tree, size_t bytes) {
    if (bytes > tree_room_bytes(tree)) {
        return tree_fail(tree, TREE_TOO_LARGE);
    }
    if (!account_take(tree->budget->account, bytes)) {
        return tree_fail(tree, TREE_NO_MEMORY);
    }
    tree->budget->used_bytes += bytes;
    tree->bytes += bytes;
    return true;
}

static void refund(struct tree *tree, size_t bytes) {
    account_give(tree->budget->account, bytes);
    tree->budget->used_bytes -= bytes;
    tree->bytes -= bytes;
}

void tree_fini(struct tree *tree) {
    for (size_t i = 0; i < tree->container_count; i++) {
        free(tree->containers[i].children);
        free(tree->containers[i].index);
    }
    free(tree->containers);
    free(tree->text);
    if (tree->bytes) {
        refund(tree, tree->bytes);
    }
    *tree = (struct tree){0};
}

bool tree_is_object(const struct tree *tree, struct jnode node) {
    return node.is_open ? tree_container(tree, node)->is_object
                        : node.size && tree->text[node.at] == '{';
}

bool tree_is_array(const struct tree *tree, struct jnode node) {
    return node.is_open ? !tree_container(tree, node)->is_object
                        : node.size && tree->text[node.at] == '[';
}

void *tree_grow(struct tree *tree, void *block, size_t old_size, size_t new_size) {
    size_t added = tree_block_bytes(new_size) - tree_block_bytes(old_size);
    if (!charge(tree, added)) {
        return NULL;
    }
    void *grown = realloc(block, new_size);
    if (!grown) {
        refund(tree, added);
        tree_fail(tree, TREE_NO_MEMORY);
    }
    return grown;
}

/* Grows a block of `*capacity` units to hold `needed`. It gets some to spare, so that appending
 * stays linear, but never so much that the spare part would pass the limit. */
static void *make_room(struct tree *tree, void *block, uint32_t *capacity, size_t needed,
                       size_t unit) {
    if (needed <= *capacity) {
        return block;
    }
    size_t lacking = (needed - *capacity) * unit;
    size_t affordable = tree_room_bytes(tree) > lacking ? (tree_room_bytes(tree) - lacking) / 2 : 0;
    size_t spare = *capacity ? needed * unit / SPARE_PARTS + LEAST_SPARE_BYTES : 0;
    size_t larger = needed + (spare < affordable ? spare : affordable) / unit;
    void *grown = tree_grow(tree, block, *capacity * unit, larger * unit);
    if (grown) {
        *capacity = (uint32_t)larger;
    }
    return grown;
}

bool tree_add_text(struct tree *tree, struct slice json, struct jnode *added) {
    if (json.size > MOST_TEXT_BYTES - tree->text_size) {
        return tree_fail(tree, TREE_TOO_LARGE);
    }
    char *text = make_room(tree, tree->text, &tree->text_capacity, tree->text_size + json.size, 1);
    if (!text) {
        return false;
    }
    tree->text = text;
    memcpy(text + tree->text_size, json.data, json.size);
    *added = (struct jnode){.at = tree->text_size, .size = (uint32_t)json.size};
    tree->text_size += (uint32_t)json.size;
    return true;
}

bool tree_add_container(struct tree *tree, bool is_object, const struct jnode *children,
                        size_t count, struct jnode *added) {
    struct container *containers = make_room(tree, tree->containers, &tree->container_capacity,
                                             tree->container_count + 1, sizeof *containers);
    if (!containers) {
        return false;
    }
    tree->containers = containers;
    struct container container = {
        .count = (uint32_t)count, .capacity = (uint32_t)count, .is_object = is_object};
    if (count) {
        container.children = tree_grow(tree, NULL, 0, count * sizeof *children);
        if (!container.children) {
            return false;
        }
        memcpy(container.children, children, count * sizeof *children);
    }
    containers[tree->container_count] = container;
    *added = (struct jnode){.at = tree->container_count++, .is_open = true};
    return true;
}

bool tree_insert_children(struct tree *tree, struct jnode parent, size_t position,
                          const struct jnode *inserted, size_t count) {
    struct container *container = tree_container(tree, parent);
    struct jnode *children = make_room(tree, container->children, &container->capacity,
                                       container->count + count, sizeof *children);
    if (!children) {
        return false;
    }
    container->children = children;
    memmove(children + position + count, children + position,
            (container->count - position) * sizeof *children);
    memcpy(children + position, inserted, count * sizeof *children);
    container->count += (uint32_t)count;
    return true;
}

void tree_remove_item(struct tree *tree, struct jnode array, size_t position) {
    struct container *container = tree_container(tree, array);
    container->count--;
    memmove(container->children + position, container->children + position + 1,
            (container->count - position) * sizeof(struct jnode));
}

static void measure(const struct tree *tree, struct jnode node, struct tree_extent *extent) {
    extent->text_bytes += node.size;
    if (node.is_open) {
        const struct container *container = tree_container(tree, node);
        extent->text_bytes += strlen("[]") + container->count; /* a comma or colon for each */
        extent->container_bytes += tree_container_bytes(container->count);
        for (size_t i = 0; i < container->count; i++) {
            measure(tree, container->children[i], extent);
        }
    }
}

struct tree_extent tree_measure(const struct tree *tree, struct jnode node) {
    struct tree_extent extent = {0};
    measure(tree, node, &extent);
    return extent;
}

/* Gives an open node containers of its own. Text never changes, so that stays shared. */
static bool unshare(struct tree *tree, struct jnode *node) {
    if (!node->is_open) {
        return true;
    }
    struct container original = *tree_container(tree, *node);
    if (!tree_add_container(tree, original.is_object, original.children, original.count, node)) {
        return false;
    }
    struct container copy = *tree_container(tree, *node);
    for (size_t i = 0; i < copy.count; i++) {
        if (!unshare(tree, &copy.children[i])) {
            return false;
        }
    }
    return true;
}

bool tree_copy(struct tree *tree, struct jnode original, struct jnode *copy) {
    size_t text_bytes = tree_measure(tree, original).text_bytes;
    if (!charge(tree, text_bytes)) {
        return false;
    }
    tree->copied_bytes += text_bytes;
    *copy = original;
    return unshare(tree, copy);
}
