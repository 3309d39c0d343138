/* Where in a conversation each of its findings is shown. */
#pragma once

#include "core/conversation/keep.h"

struct placed {
    uintptr_t under; /* a message, a call, the chat for its stop, or 0 for none */
    size_t order;
    const agui_finding *finding; /* borrowed from the chat */
    bool is_shown;
};

/* Sorted by place, and there in the order in which they came. */
struct placed_list {
    struct placed *items;
    size_t count;
};

/* `items` is for free(), and NULL when out of memory. */
struct placed_list place_findings(const struct chat *chat);

/* A part of `all`. */
struct placed_list placed_under(struct placed_list all, const void *under);
