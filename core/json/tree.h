/* JSON that can be changed in place and costs little more than its text. A value is a span of the
 * tree's text, except for containers that are open: those list their children. Large containers
 * are always open, so that no lookup scans much; small ones are opened when a lookup needs it.
 *
 * Nothing is freed before tree_fini(). What is no longer needed is counted as waste.
 * A call that fails sets `status`, after which the tree is good only for tree_fini(). */
#pragma once

#include "core/base/hash.h"
#include "core/json/jvalue.h"

enum tree_status { TREE_OK, TREE_TOO_LARGE, TREE_TOO_DEEP, TREE_TOO_COSTLY, TREE_NO_MEMORY };

/* Shared by the trees of one exchange. Sizes are estimates of heap use. */
struct tree_budget {
    size_t used_bytes;
    size_t unread_bytes; /* the part of it for documents that no patch has needed yet */
    size_t max_bytes;
    size_t max_depth;        /* bounds recursion */
    size_t work_owed;        /* see patch.c; at most `max_bytes` */
    struct account *account; /* charged with `used_bytes`; borrowed, or NULL */
    struct hash_key hash_key;
};

/* Zeroed, it is absent. */
struct jnode {
    uint32_t at : 31; /* in the text, or if it is open, in the list of containers */
    uint32_t is_open : 1;
    uint32_t size : 31;    /* of its text; 0 if it is open */
    uint32_t is_plain : 1; /* of a key, as in struct jvalue */
};

struct container {
    struct jnode *children; /* an object's are key, value, key, value; a removed value is absent */
    uint32_t *index;        /* see tree_members.c; NULL until a key is looked up */
    uint32_t count;
    uint32_t capacity;
    uint32_t index_size;
    bool is_object;
    bool is_small; /* it could have stayed text, so what it takes is waste */
};

/* Zeroed but for `budget`, it is empty. */
struct tree {
    struct tree_budget *budget; /* borrowed */
    char *text;
    struct container *containers;
    uint32_t text_size;
    uint32_t text_capacity;
    uint32_t container_count;
    uint32_t container_capacity;
    size_t bytes;        /* taken from the budget */
    size_t copied_bytes; /* the part of them for text that copies share until it is written out */
    size_t waste_bytes;  /* about what writing the tree out and reading it again would save */
    enum tree_status status;
};

void tree_fini(struct tree *tree);

static inline bool tree_fail(struct tree *tree, enum tree_status status) {
    tree->status = status;
    return false;
}

static inline size_t tree_room_bytes(const struct tree *tree) {
    return tree->budget->max_bytes - tree->budget->used_bytes;
}

/* What the allocator takes for a block, or a little more. */
static inline size_t tree_block_bytes(size_t size) {
    return size ? (size + 15) / 16 * 16 + BLOCK_OVERHEAD_BYTES : 0;
}

/* What a container of `count` children costs when it is opened. */
static inline size_t tree_container_bytes(size_t count) {
    return sizeof(struct container) + tree_block_bytes(count * sizeof(struct jnode));
}

static inline bool jnode_exists(struct jnode node) {
    return node.is_open || node.size;
}

/* Of a node that is not open. Valid until text is added. */
static inline struct slice tree_text(const struct tree *tree, struct jnode node) {
    return (struct slice){tree->text + node.at, node.size};
}

/* Of an open node. Valid until another is opened or copied. A pointer to one of its children is
 * valid until it gains or loses a child. */
static inline struct container *tree_container(const struct tree *tree, struct jnode node) {
    return &tree->containers[node.at];
}

bool tree_is_object(const struct tree *tree, struct jnode node);
bool tree_is_array(const struct tree *tree, struct jnode node);

/* realloc() with the charge, for a block that tree_fini() frees. NULL on failure. */
void *tree_grow(struct tree *tree, void *block, size_t old_size, size_t new_size);

/* Copies JSON from outside the tree. Pass a container to tree_read() before any other use. */
bool tree_add_text(struct tree *tree, struct slice json, struct jnode *added);
/* Copies `count` children. */
bool tree_add_container(struct tree *tree, bool is_object, const struct jnode *children,
                        size_t count, struct jnode *added);

bool tree_insert_children(struct tree *tree, struct jnode parent, size_t position,
                          const struct jnode *inserted, size_t count);
void tree_remove_item(struct tree *tree, struct jnode array, size_t position);

struct tree_extent {
    size_t text_bytes; /* at least what tree_write() gives */
    size_t container_bytes;
};

struct tree_extent tree_measure(const struct tree *tree, struct jnode node);

static inline size_t extent_bytes(struct tree_extent extent) {
    return extent.text_bytes + extent.container_bytes;
}

bool tree_copy(struct tree *tree, struct jnode original, struct jnode *copy);

/* tree_text.c */
/* Opens the large containers in added text, and checks its depth, which is 0 for a scalar. */
bool tree_read(struct tree *tree, struct jnode *node, size_t *depth);
/* Each leaves alone a scalar, and a container that is open. */
bool tree_open(struct tree *tree, struct jnode *node);
bool tree_open_with_descendants(struct tree *tree, struct jnode *node);
size_t tree_depth(const struct tree *tree, struct jnode node);
/* Keys and scalars keep their spelling. */
void tree_write(const struct tree *tree, struct jnode node, struct buffer *out);

/* tree_members.c. `object` is open, and `name` is as jvalue_text() gives it. */
/* `*value` is NULL if there is no such member. Of a repeated name, the last counts. */
bool tree_find_member(struct tree *tree, struct jnode object, struct slice name,
                      struct jnode **value);
bool tree_set_member(struct tree *tree, struct jnode object, struct slice name, struct jnode value);
/* Afterwards, no two members that exist have the same name. */
bool tree_index_members(struct tree *tree, struct jnode object);
/* In the tree's text or in `scratch`. Absent, with `status` set, if that fails. */
struct slice tree_key_name(struct tree *tree, struct jnode key, struct buffer *scratch);

/* tree_equal.c */
/* As JavaScript would see them. Also false on failure. */
bool tree_equal(struct tree *tree, struct jnode *a, struct jnode *b);
