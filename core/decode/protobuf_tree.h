/* A merged frame, read into a tree of its known fields. */
#pragma once

#include "core/decode/protobuf_wire.h"

/* A message's children are its fields, one node each. A repeated field's are its items. */
struct pb_node {
    const struct pb_field *field;
    uint32_t next; /* links are indexes; 0 is the root, and so means none */
    uint32_t first_child;
    union {
        struct slice text; /* points into the frame */
        int64_t integer;
        struct {
            double real;
            const char *real_source;
        };
        uint32_t last_item;
    };
};

struct pb_tree {
    struct buffer nodes;
    struct wire *wire; /* borrowed while the tree is read */
};

/* Consumes `frame` into an empty tree and returns the `Event`, or NULL once it has failed. With
 * PROTOBUF_NO_ROOM the status of `nodes` says why. Either way the caller frees `nodes`. */
const struct pb_node *pb_tree_read(struct pb_tree *tree, struct wire *frame);

/* Each gives NULL for "none", and pb_first() and pb_find() also take it. */
const struct pb_node *pb_first(const struct pb_tree *tree, const struct pb_node *parent);
const struct pb_node *pb_next(const struct pb_tree *tree, const struct pb_node *node);
const struct pb_node *pb_find(const struct pb_tree *tree, const struct pb_node *message,
                              const char *name);
