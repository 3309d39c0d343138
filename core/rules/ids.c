#include "core/rules/ids.h"

bool ids_charge(struct ids *ids, size_t bytes) {
    bool is_granted = account_adjust(&ids->ctx->account, &ids->bytes, ids->bytes + bytes);
    if (!is_granted) {
        skip_from_here(ids->ctx, SKIP_NO_MEMORY, NEED_IDS);
    }
    return is_granted;
}

void ids_refund(struct ids *ids, size_t bytes) {
    account_adjust(&ids->ctx->account, &ids->bytes, ids->bytes - bytes);
}

static struct entry *add(struct ids *ids, const struct entry *probe, size_t record_size) {
    if (ids->table.count >= limit_of(ids->ctx, AGUI_LIMIT_IDS)) {
        skip_from_here(ids->ctx, SKIP_IDS, NEED_IDS);
        return NULL;
    }
    if (!ids_charge(ids, table_record_bytes(probe, record_size))) {
        return NULL;
    }
    struct entry *record = table_add(&ids->table, probe, record_size);
    if (!record) {
        skip_from_here(ids->ctx, SKIP_NO_MEMORY, NEED_IDS);
    }
    return record;
}

/* With a `record_size` of 0 it adds nothing. */
void *ids_get(struct ids *ids, uint64_t space, struct jvalue id, size_t record_size, bool *is_new) {
    if (id.kind != J_STRING || is_lost(ids->ctx, NEED_IDS)) {
        return NULL;
    }
    struct slice key = id.plain ? jvalue_inside(id) : text_of(ids->ctx, id);
    struct entry **recent = space < COUNT_OF(ids->recent) ? &ids->recent[space] : NULL;
    if (recent && *recent && key.size < TABLE_KEPT_KEY_BYTES && slice_equal((*recent)->key, key)) {
        return *recent;
    }
    struct entry probe = table_probe(&ids->ctx->hash_key, space, key);
    struct entry *record = table_find(&ids->table, &probe);
    if (!record && record_size) {
        record = add(ids, &probe, record_size);
        if (is_new) {
            *is_new = record != NULL;
        }
    }
    if (recent && record) {
        *recent = record;
    }
    return record;
}

void *ids_find(struct ids *ids, uint64_t space, struct jvalue id) {
    return ids_get(ids, space, id, 0, NULL);
}

void ids_clear(struct ids *ids, void (*release)(struct entry *record)) {
    table_fini(&ids->table, release);
    account_adjust(&ids->ctx->account, &ids->bytes, 0);
    memset(ids->recent, 0, sizeof ids->recent);
}
