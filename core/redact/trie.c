#include "core/redact/trie.h"

#include <stdlib.h>

enum { FIRST_BRANCHES = 256, USUAL_DRAWS = 64 };

/* Each is in the table twice, to be found by its character and by its stand-in. */
struct trie_branch {
    uint32_t parent;
    uint32_t child; /* 0 in a free slot */
};

enum side { BY_UNIT, BY_STAND_IN };

static uint32_t count_nodes(const struct trie *trie) {
    return (uint32_t)(trie->nodes.size / sizeof(struct trie_node));
}

static uint16_t side_of(const struct trie *trie, uint32_t node, enum side side) {
    return side == BY_UNIT ? trie_at(trie, node)->unit : trie_at(trie, node)->stand_in;
}

/* The branch's slot, or the free one where it belongs. */
static struct trie_branch *slot_of(const struct trie *trie, uint32_t parent, enum side side,
                                   uint16_t value) {
    uint64_t name = (uint64_t)parent << 32 | (uint64_t)value << 1 | side;
    for (size_t at = hash_bytes(trie->hash_key, name, SLICE(""));; at++) {
        struct trie_branch *slot = &trie->branches[at & (trie->branch_capacity - 1)];
        if (!slot->child || (slot->parent == parent && side_of(trie, slot->child, side) == value)) {
            return slot;
        }
    }
}

static uint32_t find(const struct trie *trie, uint32_t parent, enum side side, uint16_t value) {
    uint32_t next = parent + 1;
    if (next < count_nodes(trie) && trie_at(trie, next)->is_first_child &&
        side_of(trie, next, side) == value) {
        return next;
    }
    return trie_at(trie, parent)->has_branches ? slot_of(trie, parent, side, value)->child : 0;
}

uint32_t trie_find(const struct trie *trie, uint32_t parent, uint16_t unit) {
    return find(trie, parent, BY_UNIT, unit);
}

static void enter(struct trie *trie, struct trie_branch branch) {
    for (enum side side = BY_UNIT; side <= BY_STAND_IN; side++) {
        *slot_of(trie, branch.parent, side, side_of(trie, branch.child, side)) = branch;
    }
}

static bool grow_branches(struct trie *trie) {
    struct trie_branch *old = trie->branches;
    size_t old_capacity = trie->branch_capacity;
    size_t capacity = old ? 2 * old_capacity : FIRST_BRANCHES;
    struct trie_branch *branches = calloc(capacity, sizeof *branches);
    if (!branches) {
        trie->nodes.status = BUFFER_NO_MEMORY;
        return false;
    }
    trie->branches = branches;
    trie->branch_capacity = capacity;
    for (size_t i = 0; old && i < old_capacity; i++) {
        if (old[i].child) {
            enter(trie, old[i]);
        }
    }
    free(old);
    return true;
}

bool trie_init(struct trie *trie, const struct hash_key *hash_key) {
    static const struct trie_node roots[ROOT_COUNT];
    *trie =
        (struct trie){.nodes = buffer_with_limit(UINT32_MAX * sizeof *roots), .hash_key = hash_key};
    return buffer_append(&trie->nodes, BYTES_OF(roots)) && grow_branches(trie);
}

void trie_fini(struct trie *trie) {
    buffer_fini(&trie->nodes);
    free(trie->branches);
}

static uint32_t scramble(uint32_t node, uint32_t attempt) {
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t bits = ((uint64_t)attempt << 32 | node) * odd + 1;
    bits = (bits ^ bits >> 32) * odd;
    return (uint32_t)((bits ^ bits >> 29) * odd >> 32);
}

/* An alphabet has a stand-in for each of its characters, so one is free. */
static uint16_t draw(const struct trie *trie, uint32_t parent, const struct alphabet *alphabet) {
    for (uint32_t attempt = 0;; attempt++) {
        uint32_t lot = scramble(count_nodes(trie), attempt);
        uint16_t drawn =
            attempt < USUAL_DRAWS
                ? alphabet->usual[lot % alphabet->usual_count]
                : (uint16_t)(alphabet->first + lot % (alphabet->last - alphabet->first + 1U));
        if (!is_irreplaceable(drawn) && !find(trie, parent, BY_STAND_IN, drawn)) {
            return drawn;
        }
    }
}

/* Returns 0 when out of memory. */
static uint32_t add_node(struct trie *trie, uint32_t parent, uint16_t unit, uint16_t stand_in) {
    uint32_t child = count_nodes(trie);
    struct trie_node node = {unit, stand_in, .is_first_child = child == parent + 1};
    bool has_slots = 4 * trie->branch_count < trie->branch_capacity || grow_branches(trie);
    if (!has_slots || !buffer_append(&trie->nodes, BYTES_OF(node))) {
        return 0;
    }
    if (!node.is_first_child) {
        trie_at(trie, parent)->has_branches = true;
        trie->branch_count++;
        enter(trie, (struct trie_branch){parent, child});
    }
    return child;
}

uint16_t trie_step(struct trie *trie, uint32_t *node, uint16_t unit, uint16_t wish,
                   const struct alphabet *alphabet) {
    uint32_t child = trie_find(trie, *node, unit);
    if (!child && trie->nodes.status == BUFFER_OK) {
        uint16_t stand_in = is_irreplaceable(unit) ? unit
                            : wish && !find(trie, *node, BY_STAND_IN, wish)
                                ? wish
                                : draw(trie, *node, alphabet);
        child = add_node(trie, *node, unit, stand_in);
    }
    *node = child;
    return child ? trie_at(trie, child)->stand_in : alphabet->usual[0];
}
