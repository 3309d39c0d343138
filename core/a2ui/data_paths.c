#include "core/a2ui/data.h"

#include "core/json/scan.h"

static bool is_separator(const struct path_walk *walk, char c) {
    return c == '/' || (walk->is_dotted && (c == '.' || c == '[' || c == ']'));
}

static struct slice unescape(struct path_walk *walk, struct slice step) {
    if (step.size > sizeof walk->storage || !memchr(step.data, '~', step.size)) {
        return step;
    }
    return pointer_unescape(step, walk->storage);
}

bool path_next(struct path_walk *walk) {
    while (walk->rest.size && is_separator(walk, walk->rest.data[0])) {
        walk->rest = slice_after(walk->rest, 1);
    }
    size_t size = 0;
    while (size < walk->rest.size && !is_separator(walk, walk->rest.data[size])) {
        size++;
    }
    walk->written = slice_up_to(walk->rest, size);
    walk->rest = slice_after(walk->rest, size);
    walk->step = size ? unescape(walk, walk->written) : walk->written;
    return size > 0;
}

struct slice path_in_0_8_item(struct slice path) {
    static const char *const prefixes[] = {"/item", "/text", "/label", "/"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        struct slice rest = slice_after(path, slice_starts_with(path, SLICE(".")));
        if (slice_starts_with(rest, slice_of(prefixes[i]))) {
            path = slice_after(rest, strlen(prefixes[i]));
        }
    }
    return path;
}

size_t path_index(struct slice step) {
    enum { HUGE_INDEX = 100000000 };
    size_t index = step.size > 1 && step.data[0] == '0' ? SIZE_MAX : 0;
    for (size_t i = 0; i < step.size && index != SIZE_MAX; i++) {
        index = !is_digit(step.data[i]) ? SIZE_MAX
                : index < HUGE_INDEX    ? index * 10 + (size_t)(step.data[i] - '0')
                                        : index;
    }
    return index;
}

struct jnode data_root(struct contents *contents) {
    struct document *data = &contents->data;
    if (document_is_known(data) && data->tree.status == TREE_OK) {
        /* Unlike a failed load, a failed opening leaves its status in the tree. */
        enum tree_status status = document_load(data);
        if (status != TREE_OK) {
            contents->data_status = status;
        } else if (tree_open(&data->tree, &data->root)) {
            return data->root;
        }
    }
    return (struct jnode){0};
}

static struct jnode opened(struct tree *tree, struct jnode *node) {
    return node && jnode_exists(*node) && tree->status == TREE_OK && tree_open(tree, node)
               ? *node
               : (struct jnode){0};
}

struct data_place data_find(struct tree *tree, struct jnode from, struct slice path,
                            bool is_dotted) {
    struct data_place place = {.node = from};
    struct path_walk walk;
    path_begin(&walk, path, is_dotted);
    while (jnode_exists(place.node) && path_next(&walk)) {
        struct jnode *child = NULL;
        place.parent = place.node;
        place.step = walk.written;
        if (tree->status != TREE_OK || !place.node.is_open) {
            child = NULL;
        } else if (tree_is_object(tree, place.node)) {
            child = tree_find_member(tree, place.node, walk.step, &child) ? child : NULL;
        } else if (path_index(walk.step) < tree_container(tree, place.node)->count) {
            child = &tree_container(tree, place.node)->children[path_index(walk.step)];
        }
        place.node = opened(tree, child);
    }
    return place;
}

enum jkind data_kind(const struct tree *tree, struct jnode node) {
    if (!jnode_exists(node)) {
        return J_ABSENT;
    }
    if (tree_is_object(tree, node) || tree_is_array(tree, node)) {
        return tree_is_object(tree, node) ? J_OBJECT : J_ARRAY;
    }
    char first = tree_text(tree, node).data[0];
    return first == '"'                   ? J_STRING
           : first == 'n'                 ? J_NULL
           : first == 't' || first == 'f' ? J_BOOLEAN
                                          : J_NUMBER;
}

size_t data_item_count(const struct tree *tree, struct jnode list) {
    const struct container *container = tree_container(tree, list);
    return container->is_object ? container->count / 2 : container->count;
}

struct jnode data_item(struct tree *tree, struct jnode list, size_t index) {
    struct container *container = tree_container(tree, list);
    return opened(tree, &container->children[container->is_object ? 2 * index + 1 : index]);
}
