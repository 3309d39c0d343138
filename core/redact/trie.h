/* Chooses the stand-in for each character. Every text is a path from a root. Two texts get the same
 * stand-ins for as long as they agree, and different ones where they first differ.
 *
 * A new stand-in is drawn from the number of its node, and never from the character. So the result
 * tells only where texts agree, and there is no key with which to undo it. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/hash.h"

enum trie_root { ROOT_OF_TEXTS, ROOT_OF_NUMBERS, ROOT_OF_DEBRIS, ROOT_COUNT };

/* A character and its stand-in are of one alphabet, so that both take the same room. */
struct alphabet {
    uint16_t first;
    uint16_t last;
    const uint16_t *usual; /* what is drawn from until it runs out */
    size_t usual_count;
};

#define ALPHABET(first, last, usual)                                                               \
    { first, last, usual, COUNT_OF(usual) - 1 }

/* Characters that JSON may spell in a way which no other fits into. Each stands for itself. */
static inline bool is_irreplaceable(uint16_t unit) {
    return unit <= ' ' || unit == '"' || unit == '\\' || unit == '/' || unit >= 0xFFFD;
}

struct trie_node {
    uint16_t unit;
    uint16_t stand_in;
    bool is_first_child; /* of the node before it. Most are, and need no branch. */
    bool has_branches : 1;
    bool ends_message : 1; /* for the trie's user */
};

struct trie {
    struct buffer nodes;
    struct trie_branch *branches;
    size_t branch_capacity;
    size_t branch_count;
    const struct hash_key *hash_key; /* borrowed */
};

/* False when out of memory. Call trie_fini() either way. */
bool trie_init(struct trie *trie, const struct hash_key *hash_key);
void trie_fini(struct trie *trie);

/* Valid until the next step. */
static inline struct trie_node *trie_at(const struct trie *trie, uint32_t node) {
    return (struct trie_node *)(void *)trie->nodes.data + node;
}

/* 0 if no text has gone that way. */
uint32_t trie_find(const struct trie *trie, uint32_t parent, uint16_t unit);

/* Moves `*node` on by `unit`, and returns its stand-in. A new node takes `wish`, unless that is 0
 * or a sibling's. A lack of memory shows in `nodes.status`. */
uint16_t trie_step(struct trie *trie, uint32_t *node, uint16_t unit, uint16_t wish,
                   const struct alphabet *alphabet);
