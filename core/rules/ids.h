/* The table of all that the rules remember by id, up to max-ids records. It owns them, and they
 * stay where they are until ids_clear(). Each begins with a struct entry. */
#pragma once

#include "core/findings/findings.h"

enum id_space {
    SPACE_TEXT, /* these four are the kinds of struct item */
    SPACE_CALL,
    SPACE_REASONING,
    SPACE_SPAN,
    SPACE_MESSAGE,
    SPACE_OWNER,
    SPACE_STEP_NAME,
    SPACE_TOOL,
    SPACE_INTERRUPT,
    SPACE_RESUME,
};

/* Steps are keyed within their owner and runs within their thread. The space is then the hash of
 * that owner or thread, with this bit set. */
#define SPACE_DERIVED ((uint64_t)1 << 63)

/* A record with one number to it. */
struct id_mark {
    struct entry entry;
    int64_t value;
};

struct ids {
    struct context *ctx;
    struct table table;
    struct entry *recent[SPACE_OWNER + 1]; /* most events name what the one before did */
    size_t bytes;                          /* of the records, as charged to the account */
    bool has_encrypted_value;              /* in some record */
};

/* Charges other memory that lives as long as the ids. If that is refused, they are lost. */
bool ids_charge(struct ids *ids, size_t bytes);
void ids_refund(struct ids *ids, size_t bytes);

/* `id` is a JSON string. These return NULL for any other value, and once a limit has lost the ids.
 */
void *ids_find(struct ids *ids, uint64_t space, struct jvalue id);
/* Makes a zeroed record if there is none, and only then sets `*is_new`, which may be NULL. */
void *ids_get(struct ids *ids, uint64_t space, struct jvalue id, size_t record_size, bool *is_new);

/* Frees every record, after passing it to `release`. */
void ids_clear(struct ids *ids, void (*release)(struct entry *record));
