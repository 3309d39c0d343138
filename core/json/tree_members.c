/* Finds an open object's members by name. Its index is a hash table whose slots hold the position
 * of a member's value among the children, or 0. A removed member keeps its slot, and gets it back
 * if it is added again. */
#include "core/json/tree.h"
#include "core/json/writer.h"

enum { LEAST_INDEX_SIZE = 4, SMALL_INDEX_SIZE = 16 };

struct slice tree_key_name(struct tree *tree, struct jnode key, struct buffer *scratch) {
    struct jvalue string = {tree->text + key.at, key.size, J_STRING, key.is_plain};
    struct slice name = jvalue_text(string, scratch);
    if (!name.data) {
        tree_fail(tree, TREE_NO_MEMORY);
    }
    return name;
}

/* Also false on failure. */
static bool key_is(struct tree *tree, struct jnode key, struct slice name) {
    size_t inside_bytes = key.size - strlen("\"\"");
    if (key.is_plain) {
        return slice_equal((struct slice){tree->text + key.at + 1, inside_bytes}, name);
    }
    /* A short name must not cost the decoding of a long key. */
    if (inside_bytes > LONG_ESCAPE_BYTES * name.size) {
        return false;
    }
    struct buffer scratch = buffer_on_account(tree->budget->account, SIZE_MAX);
    struct slice decoded = tree_key_name(tree, key, &scratch);
    bool is_same = decoded.data && slice_equal(decoded, name);
    buffer_fini(&scratch);
    return is_same;
}

/* The name's slot, or the empty one where it belongs. NULL on failure. */
static uint32_t *find_slot(struct tree *tree, const struct container *object, struct slice name) {
    /* Among a few names, collisions cost less than a hash that a peer cannot steer. */
    bool has_few = object->index_size <= SMALL_INDEX_SIZE;
    size_t first = has_few ? name.size : (size_t)hash_bytes(&tree->budget->hash_key, 0, name);
    for (size_t i = first;; i++) {
        uint32_t *slot = &object->index[i & (object->index_size - 1)];
        if (!*slot || key_is(tree, object->children[*slot - 1], name)) {
            return slot;
        }
        if (tree->status != TREE_OK) {
            return NULL;
        }
    }
}

static bool index_member(struct tree *tree, struct container *object, uint32_t position,
                         struct buffer *scratch) {
    struct jnode *children = object->children;
    struct slice name = tree_key_name(tree, children[position - 1], scratch);
    uint32_t *slot = name.data ? find_slot(tree, object, name) : NULL;
    if (slot && *slot) {
        children[*slot] = children[position];
        children[position] = (struct jnode){0};
    } else if (slot) {
        *slot = position;
    }
    return slot != NULL;
}

/* It stays at most two thirds full. */
static bool index_has_room(size_t index_size, size_t child_count) {
    return 3 * (child_count / 2) <= 2 * index_size;
}

static bool build_index(struct tree *tree, struct container *object) {
    size_t size = object->index_size ? object->index_size : LEAST_INDEX_SIZE;
    while (!index_has_room(size, object->count)) {
        size *= 2;
    }
    size_t bytes_before = tree->bytes;
    uint32_t *index =
        tree_grow(tree, object->index, object->index_size * sizeof *index, size * sizeof *index);
    if (!index) {
        return false;
    }
    tree->waste_bytes += object->is_small ? tree->bytes - bytes_before : 0;
    object->index = memset(index, 0, size * sizeof *index);
    object->index_size = (uint32_t)size;
    struct buffer scratch = buffer_on_account(tree->budget->account, SIZE_MAX);
    bool is_whole = true;
    for (uint32_t position = 1; is_whole && position < object->count; position += 2) {
        is_whole = !jnode_exists(object->children[position]) ||
                   index_member(tree, object, position, &scratch);
    }
    buffer_fini(&scratch);
    return is_whole;
}

bool tree_index_members(struct tree *tree, struct jnode object) {
    struct container *container = tree_container(tree, object);
    return container->index || build_index(tree, container);
}

static uint32_t *look_up(struct tree *tree, struct jnode object, struct slice name) {
    return tree_index_members(tree, object) ? find_slot(tree, tree_container(tree, object), name)
                                            : NULL;
}

bool tree_find_member(struct tree *tree, struct jnode object, struct slice name,
                      struct jnode **value) {
    const uint32_t *slot = look_up(tree, object, name);
    struct jnode *children = tree_container(tree, object)->children;
    *value = slot && *slot && jnode_exists(children[*slot]) ? &children[*slot] : NULL;
    return slot != NULL;
}

static bool add_key(struct tree *tree, struct slice name, struct jnode *key) {
    struct buffer text = buffer_on_account(tree->budget->account, SIZE_MAX);
    jwrite_string(&(struct jwriter){.out = &text, .escapes_surrogates = true}, name);
    bool was_added = text.status == BUFFER_OK ? tree_add_text(tree, buffer_slice(&text), key)
                                              : tree_fail(tree, TREE_NO_MEMORY);
    key->is_plain = text.size == name.size + strlen("\"\"");
    buffer_fini(&text);
    return was_added;
}

bool tree_set_member(struct tree *tree, struct jnode object, struct slice name,
                     struct jnode value) {
    struct container *container = tree_container(tree, object);
    uint32_t *slot = look_up(tree, object, name);
    if (slot && *slot) {
        container->children[*slot] = value;
        return true;
    }
    struct jnode member[] = {{0}, value};
    if (!slot || !add_key(tree, name, &member[0]) ||
        !tree_insert_children(tree, object, container->count, member, COUNT_OF(member))) {
        return false;
    }
    *slot = container->count - 1;
    return index_has_room(container->index_size, container->count) || build_index(tree, container);
}
