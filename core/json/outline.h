/* What a JSON value holds, as keyed hashes: of the whole, and of its first few members and items.
 * The hashes do not depend on spacing, spelling or the order of keys. Of the text, an outline keeps
 * only the start of each top-level key. It is made in one pass. */
#pragma once

#include "core/base/hash.h"
#include "core/json/jvalue.h"

enum {
    OUTLINE_MOST_KEYS = 128,   /* at the top */
    OUTLINE_MOST_NESTED = 128, /* parts below those */
    OUTLINE_MOST_ITEMS = 16,   /* of one array */
    OUTLINE_DEPTH = 4,
    OUTLINE_NAME_BYTES = 48,
};

struct part {
    fingerprint path;
    fingerprint value;
    /* Of a string, its value. Of an array, a hash of its items that leaves out the flags, words and
     * numbers of those that have prose, as an item is still the same when it is ticked off. */
    fingerprint gist;
    double amount;   /* a number's value, or 0 with an exponent; else its bytes, items or members */
    uint32_t offset; /* with `size`, where it is in the text */
    uint32_t size;
    uint16_t parent;  /* an index */
    uint16_t name_at; /* with `name_size`, the top-level key that it is or lies under */
    uint8_t name_size;
    uint8_t kind; /* enum jkind */
    uint8_t depth;
    uint8_t marks; /* 0, for the caller's use */
    bool is_prose; /* a string of several words */
    bool is_in_array;
    bool omits_children;
};

/* Zeroed, it is unknown. It owns both buffers. */
struct outline {
    struct buffer parts; /* the root is first, and a parent comes before its children */
    struct buffer names;
};

/* Returns false, and leaves it unknown, if memory runs out. */
bool outline_make(struct outline *outline, struct jvalue value, const struct hash_key *key,
                  struct account *account);
void outline_fini(struct outline *outline);

static inline size_t outline_count(const struct outline *outline) {
    return outline->parts.size / sizeof(struct part);
}

static inline struct part *outline_at(const struct outline *outline, size_t index) {
    return (struct part *)(void *)outline->parts.data + index;
}

static inline struct slice outline_name(const struct outline *outline, const struct part *part) {
    return (struct slice){buffer_slice(&outline->names).data + part->name_at, part->name_size};
}

/* null, "", [] or {}. */
static inline bool part_is_empty(const struct part *part) {
    return part->kind == J_NULL || (part->kind >= J_STRING && part->amount == 0);
}

/* The path of a top-level key. */
fingerprint outline_path_of(const struct hash_key *key, struct slice name);
/* NULL if it lists no such part. `hint` is the index to try first. */
const struct part *outline_find(const struct outline *outline, fingerprint path, size_t hint);

/* Whether `part`, of the outline of `value`, is an array or string that begins with `start`. */
bool part_continues(const struct part *part, struct jvalue value, const struct part *start,
                    const struct hash_key *key, struct account *account);
