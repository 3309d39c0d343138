#include "core/symptoms/lookup.h"

struct lookup_slot {
    fingerprint key;
    size_t number;
};

bool lookup_init(struct lookup *lookup, struct chat *chat, size_t most_keys) {
    size_t capacity = 2 * most_keys + 1;
    *lookup = (struct lookup){chat, chat_alloc(chat, capacity * sizeof *lookup->slots), capacity};
    return lookup->slots != NULL;
}

void lookup_fini(struct lookup *lookup) {
    chat_free(lookup->chat, lookup->slots, lookup->capacity * sizeof *lookup->slots);
}

static struct lookup_slot *find_slot(const struct lookup *lookup, fingerprint key) {
    size_t at = key % lookup->capacity;
    while (lookup->slots[at].key && lookup->slots[at].key != key) {
        at = (at + 1) % lookup->capacity;
    }
    return &lookup->slots[at];
}

size_t lookup_get(const struct lookup *lookup, fingerprint key) {
    return find_slot(lookup, key)->number;
}

size_t lookup_set(struct lookup *lookup, fingerprint key, size_t number) {
    struct lookup_slot *slot = find_slot(lookup, key);
    size_t old = slot->number;
    *slot = (struct lookup_slot){key, number};
    return old;
}

fingerprint key_of(const struct chat *chat, uint64_t kind, uint64_t first, uint64_t second) {
    const uint64_t values[] = {first, second};
    return hash_bytes(&chat->ctx->hash_key, kind, BYTES_OF(values));
}
