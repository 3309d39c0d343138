/* Checks JSON against JSON Schema 2020-12, where both may come from a peer.
 * A schema is read as far as values lead into it. Memory, depth and work are bounded, and whatever
 * passes a bound or is not understood makes the verdict UNSURE, never MISFITS. */
#pragma once

#include "core/base/table.h"
#include "core/json/jvalue.h"

/* Ordered, so that "all of them" is the highest, and "any of them" the lowest. */
enum verdict { FITS, UNSURE, MISFITS };

/* Why something was UNSURE. */
enum doubt { DOUBT_UNKNOWN = 1 << 0, DOUBT_LIMIT = 1 << 1, DOUBT_NO_MEMORY = 1 << 2 };

/* Work is counted in bytes scanned, and each byte of a value pays for this many. */
enum { CHECKER_FREE_WORK = 1 << 20, CHECKER_WORK_PER_BYTE = 128 };

struct element;
struct schema_document;

/* What the user of a checker adds to JSON Schema. Each member may be NULL. */
struct schema_host {
    /* For a $ref that does not lead into its own document. Returns NULL if it knows none. */
    struct element *(*resolve)(void *user, struct schema_document *from, struct slice uri,
                               struct slice pointer);
    /* The mark for values under a schema with this $ref or format, or 0. */
    unsigned (*mark_of)(struct slice text);
    const char *const *annotations; /* keywords that assert nothing, up to a NULL */
};

/* A value that a marked schema applied to. */
struct mark {
    struct jvalue value;
    unsigned kind;
};

/* It borrows what it is made with, and belongs to one thread at a time. */
struct checker {
    const struct schema_host *host;
    void *user;
    const struct hash_key *hash_key;
    struct account *account;
    size_t max_bytes;
    size_t used_bytes;
    int64_t work_left;
    unsigned doubts;     /* of enum doubt; the caller clears it */
    struct buffer marks; /* of struct mark; the caller clears it */
    struct buffer evaluated;
    struct buffer scratch;
    struct table patterns;
};

struct checker checker_make(const struct schema_host *host, void *user,
                            const struct hash_key *hash_key, struct account *account,
                            size_t max_bytes);
/* Close its elements first. */
void checker_fini(struct checker *checker);

/* Call it once for each value from a peer, before the checks of that value and its parts. */
void checker_earn(struct checker *checker, size_t value_bytes);

static inline enum verdict checker_doubt(struct checker *checker, enum doubt doubt) {
    checker->doubts |= doubt;
    return UNSURE;
}

/* Those below that fail have noted their doubt. */
static inline bool checker_spend(struct checker *checker, uint64_t work) {
    /* What is refused is not done, so it adds nothing to a debt that later values must pay. */
    checker->work_left -= checker->work_left < 0 ? 0 : (int64_t)work;
    checker->doubts |= checker->work_left < 0 ? DOUBT_LIMIT : 0;
    return checker->work_left >= 0;
}

bool checker_charge(struct checker *checker, size_t bytes);
void checker_refund(struct checker *checker, size_t bytes);
/* Zeroed. */
void *checker_allocate(struct checker *checker, size_t bytes);
void checker_release(struct checker *checker, void *block, size_t bytes);
bool checker_append(struct checker *checker, struct buffer *buffer, struct slice bytes);

/* A string's text, valid until the next call. */
struct slice checker_text(struct checker *checker, struct jvalue string);

static inline size_t checker_mark_count(const struct checker *checker) {
    return checker->marks.size / sizeof(struct mark);
}

static inline struct mark *checker_marks(const struct checker *checker) {
    return (struct mark *)(void *)checker->marks.data;
}
