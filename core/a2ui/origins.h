/* Which event carried each message of an activity's list, while patches rearrange that list. */
#pragma once

#include "core/a2ui/list.h"

/* One of the places in an activity's content where a list may be. */
struct list_key {
    const char *name;
    const char *pointer; /* in a snapshot */
};

/* Zeroed, it is that of no list. */
struct origins {
    const struct list_key *key;
    struct buffer items;
    size_t spare_count; /* of items that were removed */
    size_t bytes;
};

enum list_change { LIST_UNCHANGED, LIST_EXTENDED, LIST_REWRITTEN };

static inline size_t origins_count(const struct origins *origins) {
    return origins->items.size / sizeof(struct origin);
}

static inline struct origin *origins_at(const struct origins *origins, size_t index) {
    return (struct origin *)(void *)origins->items.data + index;
}

/* One event carried all `count` messages. With no `key` there is no list. */
void origins_reset(struct a2ui *a2ui, struct origins *origins, const struct list_key *key,
                   struct place place, size_t count);

/* A short patch can cause work in step with the whole list, which is taken from the credit.
 * Returns false, and ends the judging of A2UI, once that debt has passed the size limit. */
bool patches_are_affordable(struct a2ui *a2ui);

/* Follows the current event's patch, which has left `count` messages under `key`. */
enum list_change origins_follow(struct a2ui *a2ui, struct origins *origins, struct jvalue steps,
                                const struct list_key *key, size_t count);
