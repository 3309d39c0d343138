/* A JSON value whose members or items are listed, by hash, when they are first needed. Schemas and
 * the values that they check are both held so. An element borrows its text. */
#pragma once

#include "core/json_schema/checker.h"

#include <float.h>

/* Each level scans its text again, so this bounds the work on a schema as well as recursion. */
enum { ELEMENT_MAX_DEPTH = 64 };

struct element {
    struct jvalue value; /* absent for a member that a later one of its name replaces */
    struct jvalue key;   /* of a member */
    fingerprint hash;    /* of the key, or of an item's value once its array is open as a set */
    struct element *children;
    struct keywords *keywords;        /* of a schema, once they are read; see keywords.h */
    struct schema_document *document; /* NULL in a value */
    uint32_t count;
    uint32_t distinct; /* among the children's hashes */
    uint8_t depth;
    bool is_open;
    bool is_indexed;
    bool is_rebased; /* it lies under an $id other than the root's, which changes what "#" means */
    bool is_exempt;  /* a member that counts as present, and that no schema is applied to */
};

/* It must not move once its root is open. */
struct schema_document {
    struct element root;
    unsigned tag; /* for the host's use */
};

/* jvalue_number() gives DBL_MAX for too large a number, and for any if it runs out of memory. */
static inline bool is_readable(double number) {
    return number > -DBL_MAX && number < DBL_MAX;
}

static inline struct element element_of(struct jvalue value) {
    return (struct element){.value = value};
}

static inline void schema_document_init(struct schema_document *document, struct jvalue json,
                                        unsigned tag) {
    *document = (struct schema_document){{.value = json, .document = document}, tag};
}

/* Lists the children of an object or array. False if a limit is met. */
bool element_open(struct checker *checker, struct element *element);
/* The same, and an array's items can then be found by their hashes. */
bool element_open_as_set(struct checker *checker, struct element *element);
/* Frees all below it. It can be opened again. */
void element_close(struct checker *checker, struct element *element);

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (struct element * (child) = element_next(parent, NULL); (child);                           \
         (child) = element_next(parent, child))

static inline struct element *element_next(const struct element *parent,
                                           const struct element *child) {
    size_t index = child ? (size_t)(child - parent->children) + 1 : 0;
    while (index < parent->count && !jvalue_exists(parent->children[index].value)) {
        index++;
    }
    return index < parent->count ? &parent->children[index] : NULL;
}

/* A key and a string have the same hash if they have the same text. */
static inline fingerprint hash_of_name(const struct checker *checker, struct slice name) {
    return name.data ? hash_bytes(checker->hash_key, J_STRING, name) : 0;
}

/* Equal for values that JSON Schema calls equal. 0 if a limit is met. */
fingerprint hash_of_value(struct checker *checker, struct jvalue value);

/* In an element that is open as a set. NULL if there is none. */
struct element *element_find(const struct element *element, fingerprint hash);

/* These open what they pass, accept NULL, and give it where there is nothing or a limit is met. */
struct element *element_member(struct checker *checker, struct element *object, struct slice name);
/* `pointer` is a JSON Pointer as a URI's fragment spells it. */
struct element *element_at(struct checker *checker, struct element *root, struct slice pointer);
