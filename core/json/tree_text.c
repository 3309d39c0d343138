/* Between a tree's text and its open containers, in both directions. */
#include "core/json/scan.h"
#include "core/json/tree.h"

/* Opening a container of up to this size is quick, and keeping it open would cost most. */
enum { SMALL_CONTAINER_BYTES = 512 };

/* Reads the text once, whatever its depth. Whether a container is large shows only at its end, so
 * the children of unfinished containers wait on a stack. */
struct reader {
    struct tree *tree;
    struct scanner scanner;
    const char *at;
    size_t opened_levels; /* from the top, in which small containers are opened too */
    size_t depth;         /* the greatest so far */
    struct buffer stack;
};

static struct jnode node_between(const struct reader *reader, const char *start, const char *end) {
    return (struct jnode){.at = (uint32_t)(start - reader->tree->text),
                          .size = (uint32_t)(end - start)};
}

static inline bool push(struct reader *reader, struct jnode node) {
    struct buffer *stack = &reader->stack;
    if (stack->capacity - stack->size < sizeof node && !buffer_reserve(stack, sizeof node)) {
        return tree_fail(reader->tree,
                         stack->status == BUFFER_FULL ? TREE_TOO_LARGE : TREE_NO_MEMORY);
    }
    memcpy(stack->data + stack->size, &node, sizeof node);
    stack->size += sizeof node;
    return true;
}

static bool read_key(struct reader *reader) {
    struct jvalue key = NO_JVALUE;
    const char *start = reader->at;
    reader->at = scan_key(&reader->scanner, start, &key);
    struct jnode node = node_between(reader, start, start + key.size);
    node.is_plain = key.plain;
    return push(reader, node);
}

static bool read_container(struct reader *reader, size_t level, struct jnode *node);

static bool read_child(struct reader *reader, size_t level) {
    const char *start = reader->at;
    if (*start == '{' || *start == '[') {
        struct jnode child;
        return read_container(reader, level, &child) && push(reader, child);
    }
    struct jvalue ignored;
    reader->at = scan_value(&reader->scanner, start, &ignored);
    return push(reader, node_between(reader, start, reader->at));
}

static bool read_children(struct reader *reader, bool is_object, size_t level) {
    const char *end = reader->scanner.end;
    reader->at = skip_blanks(reader->at + 1, end);
    while (*reader->at != '}' && *reader->at != ']') {
        if ((is_object && !read_key(reader)) || !read_child(reader, level)) {
            return false;
        }
        reader->at = skip_blanks(reader->at, end);
        reader->at = skip_blanks(reader->at + (*reader->at == ','), end);
    }
    reader->at++;
    return true;
}

static bool read_container(struct reader *reader, size_t level, struct jnode *node) {
    struct tree *tree = reader->tree;
    const char *start = reader->at;
    size_t stack_before = reader->stack.size;
    if (level == tree->budget->max_depth) {
        return tree_fail(tree, TREE_TOO_DEEP);
    }
    if (level == reader->depth) {
        reader->depth++;
    }
    if (!read_children(reader, *start == '{', level + 1)) {
        return false;
    }
    struct slice children = slice_after(buffer_slice(&reader->stack), stack_before);
    size_t count = children.size / sizeof *node;
    bool is_small = reader->at - start <= SMALL_CONTAINER_BYTES;
    reader->stack.size = stack_before;
    if (is_small && level >= reader->opened_levels) {
        *node = node_between(reader, start, reader->at);
        return true;
    }
    if (!tree_add_container(tree, *start == '{', (const void *)children.data, count, node)) {
        return false;
    }
    tree_container(tree, *node)->is_small = is_small;
    tree->waste_bytes += is_small ? tree_container_bytes(count) : 0;
    return true;
}

static bool is_closed_container(const struct tree *tree, struct jnode node) {
    return !node.is_open && (tree_is_object(tree, node) || tree_is_array(tree, node));
}

static bool read_node(struct tree *tree, struct jnode *node, size_t opened_levels, size_t *depth) {
    *depth = 0;
    if (!is_closed_container(tree, *node)) {
        return true;
    }
    struct slice text = tree_text(tree, *node);
    struct reader reader = {
        .tree = tree,
        .scanner = scanner_of(text, SCAN_MAX_DEPTH),
        .at = text.data,
        .opened_levels = opened_levels,
        .stack = buffer_on_account(tree->budget->account, tree_room_bytes(tree)),
    };
    bool was_read = read_container(&reader, 0, node);
    buffer_fini(&reader.stack);
    *depth = reader.depth;
    return was_read;
}

bool tree_read(struct tree *tree, struct jnode *node, size_t *depth) {
    return read_node(tree, node, 0, depth);
}

bool tree_open(struct tree *tree, struct jnode *node) {
    size_t depth;
    return node->is_open || read_node(tree, node, 1, &depth);
}

bool tree_open_with_descendants(struct tree *tree, struct jnode *node) {
    size_t depth;
    return read_node(tree, node, SIZE_MAX, &depth);
}

static size_t text_depth(struct slice text) {
    struct scanner scanner = scanner_of(text, 0);
    size_t level = 0;
    size_t depth = 0;
    for (const char *at = text.data; at && at < scanner.end;) {
        struct jvalue ignored;
        level += (size_t)(*at == '{' || *at == '[') - (size_t)(*at == '}' || *at == ']');
        depth = level > depth ? level : depth;
        at = *at == '"' ? scan_string(&scanner, at, &ignored) : at + 1;
    }
    return depth;
}

size_t tree_depth(const struct tree *tree, struct jnode node) {
    if (!node.is_open) {
        return is_closed_container(tree, node) ? text_depth(tree_text(tree, node)) : 0;
    }
    const struct container *container = tree_container(tree, node);
    size_t deepest = 0;
    for (size_t i = 0; i < container->count; i++) {
        size_t depth = tree_depth(tree, container->children[i]);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

void tree_write(const struct tree *tree, struct jnode node, struct buffer *out) {
    if (!node.is_open) {
        buffer_append(out, tree_text(tree, node));
        return;
    }
    const struct container *container = tree_container(tree, node);
    size_t stride = container->is_object ? 2 : 1;
    struct slice separator = SLICE("");
    buffer_append(out, container->is_object ? SLICE("{") : SLICE("["));
    for (size_t i = 0; i < container->count && out->status == BUFFER_OK; i += stride) {
        struct jnode value = container->children[i + stride - 1];
        if (!jnode_exists(value)) {
            continue;
        }
        buffer_append(out, separator);
        separator = SLICE(",");
        if (container->is_object) {
            buffer_append(out, tree_text(tree, container->children[i]));
            buffer_append(out, SLICE(":"));
        }
        tree_write(tree, value, out);
    }
    buffer_append(out, container->is_object ? SLICE("}") : SLICE("]"));
}
