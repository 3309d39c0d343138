/* What tests ask of a patched document. */
#pragma once

#include "core/json/document.h"

/* What its blocks add up to, which is what it must have been charged. */
static inline size_t recount_bytes(const struct document *document) {
    const struct tree *tree = &document->tree;
    size_t bytes = tree->copied_bytes + tree_block_bytes(tree->text_capacity) +
                   tree_block_bytes(tree->container_capacity * sizeof(struct container));
    for (size_t i = 0; i < tree->container_count; i++) {
        bytes += tree_block_bytes(tree->containers[i].capacity * sizeof(struct jnode)) +
                 tree_block_bytes(tree->containers[i].index_size * sizeof(uint32_t));
    }
    return bytes;
}

/* The caller frees it with buffer_fini(). Empty if the document is unknown. */
static inline struct buffer text_of_document(const struct document *document) {
    struct buffer text = buffer_with_limit(SIZE_MAX);
    if (document_is_known(document)) {
        tree_write(&document->tree, document->root, &text);
    }
    return text;
}
