/* A JSON document that patches change: the shared state, or an activity's content.
 * Its text is not even read until a patch needs it, since many are never patched. */
#pragma once

#include "core/json/tree.h"

/* Zeroed, it is unknown. Any failure below leaves it unknown. */
struct document {
    struct tree tree;
    struct jnode root;
    size_t unread_bytes; /* all of its text, or 0 once it is loaded */
    size_t depth;        /* once it is loaded: its depth, or more */
};

static inline bool document_is_known(const struct document *document) {
    return jnode_exists(document->root);
}

static inline bool document_is_loaded(const struct document *document) {
    return document_is_known(document) && !document->unread_bytes;
}

/* Copies the value. Borrows the budget until the document is forgotten. */
enum tree_status document_set(struct document *document, struct tree_budget *budget,
                              struct jvalue value);

/* Makes a known document ready for the functions of tree.h. */
enum tree_status document_load(struct document *document);

/* Writes a loaded document out and loads it again, which gives its waste back. Its nodes die. */
enum tree_status document_compact(struct document *document);

/* Opens the array that a loaded document has as its member `name`. `*array` is absent if there is
 * none. */
enum tree_status document_find_array(struct document *document, const char *name,
                                     struct jnode *array);

void document_forget(struct document *document);
