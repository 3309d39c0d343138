/* Bytes that wait for a slow peer. An empty queue holds no memory. Its user bounds it, by no longer
 * reading from the other peer. */
#pragma once

#include "core/base/buffer.h"

struct byte_queue {
    struct buffer bytes;
    size_t start;
};

static inline struct byte_queue byte_queue_empty(void) {
    return (struct byte_queue){.bytes = buffer_with_limit(SIZE_MAX)};
}

static inline size_t byte_queue_size(const struct byte_queue *queue) {
    return queue->bytes.size - queue->start;
}

/* Valid until the next change to the queue. */
static inline struct slice byte_queue_peek(const struct byte_queue *queue) {
    return slice_after(buffer_slice(&queue->bytes), queue->start);
}

/* False when out of memory. */
bool byte_queue_push(struct byte_queue *queue, struct slice bytes);
void byte_queue_drop(struct byte_queue *queue, size_t size);
/* Moves up to `room` bytes to `out`, and returns how many. */
size_t byte_queue_pop(struct byte_queue *queue, char *out, size_t room);
void byte_queue_clear(struct byte_queue *queue);
