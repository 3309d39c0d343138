/* The components of one surface and the links between them, as they stand when a list ends.
 * No search recurses, and each visits a node once. */
#pragma once

#include "core/a2ui/links.h"

enum node_mark {
    MARK_HAS_PARENT = 1 << 0,
    MARK_ON_PATH = 1 << 1,
    MARK_SEARCHED = 1 << 2,
    MARK_REACHED = 1 << 3,
    MARK_MAY_BE_IN_TEMPLATE = 1 << 4,
    MARK_SWEPT = 1 << 5,
    MARK_COVERED = 1 << 6,
    MARK_TOP = 1 << 7,
    MARK_LISTED = 1 << 8,
    MARK_ONCE_LINKED = 1 << 9,
    MARK_SURVEYED = 1 << 10,
    MARK_UNSCOPED = 1 << 11,
};

struct edge {
    struct component *child;
    struct link link;
};

struct graph {
    struct contents *contents;
    struct component *root; /* or NULL */
    struct buffer edges;    /* each component's are together */
};

static inline const struct edge *edge_at(const struct graph *graph, size_t index) {
    return (const struct edge *)(const void *)graph->edges.data + index;
}

/* cycles.c */
void judge_cycles(const struct graph *graph);

/* reach.c: for a graph with a root. */
void judge_reach(const struct graph *graph);

/* placement.c */
void judge_placement(const struct graph *graph);

/* blanks.c: for a whole graph with a root, after judge_reach(). */
void judge_blanks(const struct graph *graph);

/* hints.c: what may have been meant by an id that a surface lacks. */
struct hints {
    struct message_list *lists; /* all that end together */
    struct table homes; /* for each component id in them, a surface that has it; made on demand */
    size_t bytes;
    size_t comparisons_left;
};

struct hint {
    char text[sizeof(struct shown) + 64];
};

void hints_begin_surface(struct hints *hints, const struct contents *contents);
/* Empty, or a clause that begins with a space. `spot` is the parent's. */
struct hint hint_for(struct hints *hints, const struct spot *spot, struct slice missing_id);
void hints_fini(struct hints *hints);
