/* The state of one search for blanks, which blanks.c makes, and its lookups in the data model. */
#pragma once

#include "core/a2ui/data.h"
#include "core/a2ui/graph.h"

/* Work is counted in lookups. */
enum { PATH_BYTES_PER_WORK = 32 };

enum remedy { NO_REMEDY, MAKE_RELATIVE, MAKE_ABSOLUTE, USE_SLASHES, USE_NEAR_NAME, SEND_AN_OBJECT };

/* One binding or template. */
struct use {
    struct component *owner;
    struct jvalue path;
    struct component *repeated; /* by a template; NULL for a binding */
    bool may_be_input;          /* in a type of the client's own */
    bool is_met;
    bool is_expanded;
    enum jkind found; /* by a template, in place of a list */
    enum remedy remedy;
    size_t step_at; /* with `step_size`, the part of the path that the remedy replaces */
    size_t step_size;
    struct jnode near_key;
};

struct survey {
    const struct graph *graph;
    struct context *ctx;
    struct tree *tree;
    struct jnode root;
    struct buffer uses;
    struct buffer scopes;
    struct buffer starts;
    struct table
        paths; /* of the inputs, with each beginning of those, and of the uses that are met */
    size_t path_bytes;
    struct component *collecting;
    int64_t work_left;
    bool has_blamed_root;
};

static inline bool is_sound(const struct survey *survey) {
    return survey->work_left >= 0 && survey->tree->status == TREE_OK &&
           survey->uses.status == BUFFER_OK && survey->scopes.status == BUFFER_OK &&
           survey->starts.status == BUFFER_OK;
}

static inline bool is_0_8(const struct use *use) {
    return use->owner->definition->spot.dialect == DIALECT_0_8;
}

static inline struct data_place find(struct survey *survey, struct jnode from, struct slice path,
                                     bool is_dotted) {
    survey->work_left -= 1 + (int64_t)(path.size / PATH_BYTES_PER_WORK);
    return data_find(survey->tree, from, path, is_dotted);
}

static inline bool serves(const struct survey *survey, const struct use *use, struct jnode node) {
    return use->repeated ? data_is_list(survey->tree, node, is_0_8(use)) : jnode_exists(node);
}

/* remedies.c. For a use whose path finds nothing from `scope`, which is absent if it is not known:
 * sets the remedy, if another form of the path would find something. */
void look_for_remedy(struct survey *survey, struct use *use, struct slice path, struct jnode scope,
                     bool tries_names);
/* The path as its remedy has it. */
struct pointer path_corrected(const struct survey *survey, const struct use *use,
                              struct slice path);
