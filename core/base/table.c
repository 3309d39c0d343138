#include "core/base/table.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 8 };

struct entry table_probe(const struct hash_key *hash_key, uint64_t space, struct slice key) {
    return (struct entry){hash_bytes(hash_key, space, key), space,
                          slice_up_to(key, TABLE_KEPT_KEY_BYTES)};
}

/* Never 0, which marks an empty slot. Its low bits give the first slot to try. */
static uint32_t tag_of(const struct entry *probe) {
    return (uint32_t)probe->hash | (uint32_t)1 << 31;
}

void *table_find(const struct table *table, const struct entry *probe) {
    uint32_t tag = tag_of(probe);
    size_t mask = table->capacity - 1;
    for (size_t i = tag & mask; table->count && table->tags[i]; i = (i + 1) & mask) {
        struct entry *record = table->tags[i] == tag ? table->slots[i] : NULL;
        if (record && record->hash == probe->hash && record->space == probe->space &&
            slice_equal(record->key, probe->key)) {
            return record;
        }
    }
    return NULL;
}

static void put(struct table *table, uint32_t tag, struct entry *record) {
    size_t mask = table->capacity - 1;
    size_t i = tag & mask;
    while (table->tags[i]) {
        i = (i + 1) & mask;
    }
    table->tags[i] = tag;
    table->slots[i] = record;
}

/* One block holds the slots, and then the tags. */
static bool grow(struct table *table) {
    struct table larger = {.capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY,
                           .count = table->count};
    larger.slots = calloc(larger.capacity, sizeof(struct entry *) + sizeof(uint32_t));
    if (!larger.slots) {
        return false;
    }
    larger.tags = (uint32_t *)(void *)(larger.slots + larger.capacity);
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->tags[i]) {
            put(&larger, table->tags[i], table->slots[i]);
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
    put(table, tag_of(probe), record);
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
