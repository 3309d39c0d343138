/* A growing byte buffer with a maximum. It owns its bytes until buffer_fini(). */
#pragma once

#include "core/base/account.h"
#include "core/base/slice.h"

enum buffer_status { BUFFER_OK, BUFFER_FULL, BUFFER_NO_MEMORY };

/* A failed append sets `status`, and later appends do nothing until buffer_clear(),
 * so a writer may check once at the end. */
struct buffer {
    char *data;
    size_t size;
    size_t capacity;
    size_t limit;
    struct account *account; /* charged with the capacity; borrowed, or NULL */
    enum buffer_status status;
};

static inline struct buffer buffer_with_limit(size_t limit) {
    return (struct buffer){.limit = limit};
}

static inline struct buffer buffer_on_account(struct account *account, size_t limit) {
    return (struct buffer){.limit = limit, .account = account};
}

/* Never absent. Valid until the next change to the buffer. */
static inline struct slice buffer_slice(const struct buffer *buffer) {
    return (struct slice){buffer->data ? buffer->data : "", buffer->size};
}

/* Makes room for `extra` more bytes at data + size. */
bool buffer_reserve(struct buffer *buffer, size_t extra);
bool buffer_append(struct buffer *buffer, struct slice bytes);

/* Empties the buffer, and gives its memory back if that has grown large. */
void buffer_clear(struct buffer *buffer);

/* Frees the bytes. The buffer stays usable, with the same limit and account. */
void buffer_fini(struct buffer *buffer);
