#include "core/json/document.h"

static void set_unread_bytes(struct document *document, size_t bytes) {
    document->tree.budget->unread_bytes += bytes - document->unread_bytes;
    document->unread_bytes = bytes;
}

void document_forget(struct document *document) {
    if (document->unread_bytes) {
        set_unread_bytes(document, 0);
    }
    tree_fini(&document->tree);
    *document = (struct document){0};
}

static enum tree_status forget_if_failed(struct document *document) {
    enum tree_status status = document->tree.status;
    if (status != TREE_OK) {
        document_forget(document);
    }
    return status;
}

static enum tree_status set_text(struct document *document, struct tree_budget *budget,
                                 struct slice json) {
    document_forget(document);
    document->tree.budget = budget;
    if (tree_add_text(&document->tree, json, &document->root)) {
        set_unread_bytes(document, json.size);
    }
    return forget_if_failed(document);
}

enum tree_status document_set(struct document *document, struct tree_budget *budget,
                              struct jvalue value) {
    return set_text(document, budget, jvalue_source(value));
}

enum tree_status document_load(struct document *document) {
    if (document->unread_bytes) {
        set_unread_bytes(document, 0);
        tree_read(&document->tree, &document->root, &document->depth);
    }
    return forget_if_failed(document);
}

enum tree_status document_compact(struct document *document) {
    struct tree *tree = &document->tree;
    struct buffer text = buffer_on_account(tree->budget->account, SIZE_MAX);
    if (!buffer_reserve(&text, tree_measure(tree, document->root).text_bytes)) {
        document_forget(document);
        return TREE_NO_MEMORY;
    }
    tree_write(tree, document->root, &text);
    enum tree_status status = set_text(document, tree->budget, buffer_slice(&text));
    buffer_fini(&text);
    return status == TREE_OK ? document_load(document) : status;
}

enum tree_status document_find_array(struct document *document, const char *name,
                                     struct jnode *array) {
    struct tree *tree = &document->tree;
    struct jnode *member = NULL;
    bool is_found = tree_is_object(tree, document->root) && tree_open(tree, &document->root) &&
                    tree_find_member(tree, document->root, slice_of(name), &member) && member &&
                    tree_is_array(tree, *member) && tree_open(tree, member);
    *array = is_found ? *member : (struct jnode){0};
    return forget_if_failed(document);
}
