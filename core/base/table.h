/* A hash table of records keyed by (space, bytes). It owns the records; none is ever removed.
 * Zeroed, it is empty. */
#pragma once

#include "core/base/account.h"
#include "core/base/hash.h"

/* A longer key is kept as this prefix and its hash, so that a record's size is bounded. */
enum { TABLE_KEPT_KEY_BYTES = 128 };

/* The first member of every record. */
struct entry {
    fingerprint hash;
    uint64_t space;
    struct slice key; /* at most TABLE_KEPT_KEY_BYTES of it */
};

struct table {
    struct entry **slots; /* `capacity` of them, NULL where empty */
    uint32_t *tags;       /* of each slot's hash, so that a search need not visit other records */
    size_t capacity;
    size_t count;
};

/* What to look for; `key` is borrowed. */
struct entry table_probe(const struct hash_key *hash_key, uint64_t space, struct slice key);

/* NULL if there is none. */
void *table_find(const struct table *table, const struct entry *probe);

/* Adds a zeroed record of `record_size` bytes for a key that is not there. NULL without memory. */
void *table_add(struct table *table, const struct entry *probe, size_t record_size);

/* About the memory that table_add() takes: a record has up to four slots. */
static inline size_t table_record_bytes(const struct entry *probe, size_t record_size) {
    return record_size + probe->key.size + BLOCK_OVERHEAD_BYTES +
           4 * (sizeof(struct entry *) + sizeof(uint32_t));
}

/* Frees every record, after passing it to `release` unless that is NULL. Leaves the table empty. */
void table_fini(struct table *table, void (*release)(struct entry *record));
