#include "core/base/table.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

struct entry table_probe(const struct hash_key *hash_key, uint64_t space, struct slice key) {
    return (struct entry){hash_bytes(hash_key, space, key), space,
                          slice_up_to(key, TABLE_KEPT_KEY_BYTES)};
}

static struct entry **find_slot(const struct table *table, const struct entry *probe) {
    for (size_t i = (size_t)probe->hash;; i++) {
        struct entry **slot = &table->slots[i & (table->capacity - 1)];
        if (!*slot || ((*slot)->hash == probe->hash && (*slot)->space == probe->space &&
                       slice_equal((*slot)->key, probe->key))) {
            return slot;
        }
    }
}

void *table_find(const struct table *table, const struct entry *probe) {
    return table->count ? *find_slot(table, probe) : NULL;
}

static bool grow(struct table *table) {
    struct table larger = {.capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY,
                           .count = table->count};
    larger.slots = calloc(larger.capacity, sizeof(struct entry *));
    if (!larger.slots) {
        return false;
    }
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i]) {
            *find_slot(&larger, table->slots[i]) = table->slots[i];
        }
    }
    free(table->slots);
    *table = larger;
    return true;
}

void *table_add(struct table *table, const struct entry *probe, size_t record_size) {
    if (2 * table->count >= table->capacity && !grow(table)) {
        return NULL;
    }
    struct entry *record = calloc(1, record_size + probe->key.size);
    if (!record) {
        return NULL;
    }
    char *key = (char *)record + record_size;
    if (probe->key.size) {
        memcpy(key, probe->key.data, probe->key.size);
    }
    *record = (struct entry){probe->hash, probe->space, {key, probe->key.size}};
    *find_slot(table, probe) = record;
    table->count++;
    return record;
}

void table_fini(struct table *table, void (*release)(struct entry *record)) {
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i] && release) {
            release(table->slots[i]);
        }
        free(table->slots[i]);
    }
    free(table->slots);
    *table = (struct table){0};
}
