#include "core/base/buffer.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 128, KEPT_CAPACITY = 16 * 1024 };

bool buffer_reserve(struct buffer *buffer, size_t extra) {
    if (buffer->status != BUFFER_OK) {
        return false;
    }
    if (extra > buffer->limit - buffer->size) {
        buffer->status = BUFFER_FULL;
        return false;
    }
    size_t needed = buffer->size + extra;
    if (needed <= buffer->capacity) {
        return true;
    }
    size_t capacity = buffer->capacity > buffer->limit / 2 ? buffer->limit : buffer->capacity * 2;
    if (capacity < needed) {
        capacity = needed < FIRST_CAPACITY ? FIRST_CAPACITY : needed;
    }
    if (!account_take(buffer->account, capacity - buffer->capacity)) {
        buffer->status = BUFFER_NO_MEMORY;
        return false;
    }
    char *data = realloc(buffer->data, capacity);
    if (!data) {
        account_give(buffer->account, capacity - buffer->capacity);
        buffer->status = BUFFER_NO_MEMORY;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool buffer_append(struct buffer *buffer, struct slice bytes) {
    if (!buffer_reserve(buffer, bytes.size)) {
        return false;
    }
    if (bytes.size) {
        memcpy(buffer->data + buffer->size, bytes.data, bytes.size);
        buffer->size += bytes.size;
    }
    return true;
}

void buffer_clear(struct buffer *buffer) {
    if (buffer->capacity > KEPT_CAPACITY) {
        buffer_fini(buffer);
    }
    buffer->size = 0;
    buffer->status = BUFFER_OK;
}

void buffer_fini(struct buffer *buffer) {
    free(buffer->data);
    account_give(buffer->account, buffer->capacity);
    *buffer = buffer_on_account(buffer->account, buffer->limit);
}
