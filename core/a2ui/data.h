/* A surface's data model, as the renderer keeps it. */
#pragma once

#include "core/a2ui/list.h"

enum { MOST_PATH_STEPS = 64 };

/* The steps of a path. The renderer passes over empty ones, and v0.8 also splits at dots. */
struct path_walk {
    struct slice rest;
    bool is_dotted;
    struct slice written; /* the step as the path has it */
    struct slice step;    /* without escapes; it may be in `storage` */
    char storage[256];
};

static inline void path_begin(struct path_walk *walk, struct slice path, bool is_dotted) {
    walk->rest = slice_is(path, ".") ? SLICE("") : path;
    walk->is_dotted = is_dotted;
}

bool path_next(struct path_walk *walk);

static inline bool path_is_absolute(struct slice path) {
    return path.data && path.size && path.data[0] == '/';
}

/* How v0.8's renderer reads a binding's path inside a template: always from the item. */
struct slice path_in_0_8_item(struct slice path);

/* data.c: updates. An absent `value` removes. */
void data_update(const struct spot *spot, struct slice path, struct jvalue value);
/* v0.8's list of keys and typed values. */
void data_update_entries(const struct spot *spot, struct slice path, struct jvalue entries);

/* data_paths.c: reading. The tree's status tells whether a limit was met. */
/* The open root. Absent if there is no data, or it is not known. */
struct jnode data_root(struct contents *contents);

struct data_place {
    struct jnode node;   /* absent if nothing is there; open if it is a container */
    struct jnode parent; /* if so, the last value on the way */
    struct slice step;   /* and the step that it lacks, in the path */
};
struct data_place data_find(struct tree *tree, struct jnode from, struct slice path,
                            bool is_dotted);

/* SIZE_MAX for a step that is no index. */
size_t path_index(struct slice step);

enum jkind data_kind(const struct tree *tree, struct jnode node);

/* Whether a template repeats over it. In v0.8 the values of a map count too. */
static inline bool data_is_list(const struct tree *tree, struct jnode node, bool is_0_8) {
    return tree_is_array(tree, node) || (is_0_8 && tree_is_object(tree, node));
}
size_t data_item_count(const struct tree *tree, struct jnode list);
/* Opens the item. Absent for a member that was removed. */
struct jnode data_item(struct tree *tree, struct jnode list, size_t index);
