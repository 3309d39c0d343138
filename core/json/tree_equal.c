/* Whether two values are the same, however each is spelt and its members are ordered. */
#include "core/json/scan.h"
#include "core/json/tree.h"

static bool strings_equal(struct tree *tree, struct jvalue a, struct jvalue b) {
    struct buffer a_scratch = buffer_on_account(tree->budget->account, SIZE_MAX);
    struct buffer b_scratch = a_scratch;
    struct slice a_text = jvalue_text(a, &a_scratch);
    struct slice b_text = jvalue_text(b, &b_scratch);
    bool is_same =
        a_text.data && b_text.data ? slice_equal(a_text, b_text) : tree_fail(tree, TREE_NO_MEMORY);
    buffer_fini(&a_scratch);
    buffer_fini(&b_scratch);
    return is_same;
}

/* For texts that differ: only strings and numbers have several spellings. */
static bool scalars_equal(struct tree *tree, struct slice a_text, struct slice b_text) {
    struct jvalue a = scan_json(a_text, 0).value;
    struct jvalue b = scan_json(b_text, 0).value;
    if (a.kind == J_STRING && b.kind == J_STRING) {
        return strings_equal(tree, a, b);
    }
    return a.kind == J_NUMBER && b.kind == J_NUMBER && jvalue_number(a) == jvalue_number(b);
}

static bool items_equal(struct tree *tree, struct container a, struct container b) {
    bool is_same = a.count == b.count;
    for (size_t i = 0; is_same && i < a.count; i++) {
        is_same = tree_equal(tree, &a.children[i], &b.children[i]);
    }
    return is_same;
}

static size_t count_members(const struct container *object) {
    size_t count = 0;
    for (size_t position = 1; position < object->count; position += 2) {
        count += jnode_exists(object->children[position]);
    }
    return count;
}

static bool members_equal(struct tree *tree, struct jnode a, struct jnode b) {
    if (!tree_index_members(tree, a) || !tree_index_members(tree, b)) {
        return false;
    }
    struct container listed = *tree_container(tree, a);
    bool is_same = count_members(&listed) == count_members(tree_container(tree, b));
    struct buffer scratch = buffer_on_account(tree->budget->account, SIZE_MAX);
    for (size_t position = 1; is_same && position < listed.count; position += 2) {
        if (jnode_exists(listed.children[position])) {
            struct slice name = tree_key_name(tree, listed.children[position - 1], &scratch);
            struct jnode *other = NULL;
            is_same = name.data && tree_find_member(tree, b, name, &other) && other &&
                      tree_equal(tree, &listed.children[position], other);
        }
    }
    buffer_fini(&scratch);
    return is_same;
}

bool tree_equal(struct tree *tree, struct jnode *a, struct jnode *b) {
    if (!a->is_open && !b->is_open && slice_equal(tree_text(tree, *a), tree_text(tree, *b))) {
        return true;
    }
    if (!tree_open_with_descendants(tree, a) || !tree_open_with_descendants(tree, b)) {
        return false;
    }
    if (!a->is_open && !b->is_open) {
        return scalars_equal(tree, tree_text(tree, *a), tree_text(tree, *b));
    }
    if (tree_is_array(tree, *a) && tree_is_array(tree, *b)) {
        return items_equal(tree, *tree_container(tree, *a), *tree_container(tree, *b));
    }
    return tree_is_object(tree, *a) && tree_is_object(tree, *b) && members_equal(tree, *a, *b);
}
