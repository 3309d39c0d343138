#include "core/rules/rules.h"

struct slice text_of(agui_validator *v, struct jvalue string) {
    struct slice text = jvalue_text(string, &v->ids.scratch);
    if (!text.data && string.kind == J_STRING) {
        skip_everything(v, SKIP_NO_MEMORY);
    }
    return text;
}

fingerprint fingerprint_text(const agui_validator *v, struct slice text) {
    return text.data ? hash_bytes(&v->hash_key, SPACE_TEXT_VALUE, text) : 0;
}

fingerprint fingerprint_of(agui_validator *v, struct jvalue string) {
    return fingerprint_text(v, text_of(v, string));
}

bool ids_charge(agui_validator *v, size_t bytes) {
    bool is_granted = account_adjust(&v->account, &v->ids.bytes, v->ids.bytes + bytes);
    if (!is_granted) {
        skip_id_rules(v, SKIP_NO_MEMORY);
    }
    return is_granted;
}

void ids_refund(agui_validator *v, size_t bytes) {
    account_adjust(&v->account, &v->ids.bytes, v->ids.bytes - bytes);
}

static struct entry *add(agui_validator *v, const struct entry *probe, size_t record_size) {
    if (v->ids.table.count >= limit_of(v, AGUI_LIMIT_IDS)) {
        skip_id_rules(v, SKIP_IDS);
        return NULL;
    }
    if (!ids_charge(v, table_record_bytes(probe, record_size))) {
        return NULL;
    }
    struct entry *record = table_add(&v->ids.table, probe, record_size);
    if (!record) {
        skip_id_rules(v, SKIP_NO_MEMORY);
    }
    return record;
}

/* With a `record_size` of 0 it only looks. */
void *ids_get(agui_validator *v, uint64_t space, struct jvalue id, size_t record_size,
              bool *is_new) {
    if (id.kind != J_STRING || v->skips.ids_lost) {
        return NULL;
    }
    struct slice key = id.plain ? jvalue_inside(id) : text_of(v, id);
    struct entry **recent = space < COUNT_OF(v->ids.recent) ? &v->ids.recent[space] : NULL;
    if (recent && *recent && key.size < TABLE_KEPT_KEY_BYTES && slice_equal((*recent)->key, key)) {
        return *recent;
    }
    struct entry probe = table_probe(&v->hash_key, space, key);
    struct entry *record = table_find(&v->ids.table, &probe);
    if (!record && record_size) {
        record = add(v, &probe, record_size);
        if (is_new) {
            *is_new = record != NULL;
        }
    }
    if (recent && record) {
        *recent = record;
    }
    return record;
}

void *ids_find(agui_validator *v, uint64_t space, struct jvalue id) {
    return ids_get(v, space, id, 0, NULL);
}

static void release(struct entry *record) {
    if (record->space < ITEM_KINDS) {
        buffer_fini(&((struct item *)record)->text);
    }
}

void ids_clear(agui_validator *v) {
    activities_clear(v);
    table_fini(&v->ids.table, release);
    account_adjust(&v->account, &v->ids.bytes, 0);
    memset(v->ids.recent, 0, sizeof v->ids.recent);
    buffer_fini(&v->ids.scratch);
}
