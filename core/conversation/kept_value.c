#include "core/conversation/kept_value.h"

enum { LEAST_WASTE_BYTES = 4 * 1024 };

static bool is_well(struct chat *chat, enum tree_status status) {
    if (status != TREE_OK) {
        chat_lose(chat,
                  status == TREE_TOO_LARGE ? SKIP_CONVERSATION_SIZE : skip_reason_for_tree(status));
    }
    return !chat_is_lost(chat);
}

bool kept_value_set(struct chat *chat, struct kept_value *value, struct slice json) {
    struct jvalue source = {.start = json.data, .size = (uint32_t)json.size};
    value->tidy_bytes = 0;
    return is_well(chat, json.size > UINT32_MAX
                             ? TREE_TOO_LARGE
                             : document_set(&value->document, &chat->budget, source));
}

void kept_value_fini(struct kept_value *value) {
    document_forget(&value->document);
}

void kept_value_write(const struct kept_value *value, struct buffer *out) {
    tree_write(&value->document.tree, value->document.root, out);
}

struct tree *kept_value_begin(struct chat *chat, struct kept_value *value) {
    if (chat_is_lost(chat) || !is_well(chat, document_load(&value->document))) {
        return NULL;
    }
    value->tidy_bytes = value->tidy_bytes ? value->tidy_bytes : value->document.tree.bytes;
    return &value->document.tree;
}

/* Tidying only when the tree has doubled keeps the work linear. */
void kept_value_end(struct chat *chat, struct kept_value *value) {
    const struct tree *tree = &value->document.tree;
    if (is_well(chat, tree->status) && tree->bytes / 2 > value->tidy_bytes + LEAST_WASTE_BYTES &&
        is_well(chat, document_compact(&value->document))) {
        value->tidy_bytes = tree->bytes;
    }
}

bool tree_adopt(struct tree *tree, struct jvalue value, struct jnode *node, size_t *depth) {
    return tree_add_text(tree, jvalue_source(value), node) && tree_read(tree, node, depth);
}
