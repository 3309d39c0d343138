/* A thread that writes to a descriptor, behind a bounded queue. */
#pragma once

#include "core/base/slice.h"

#include <stdint.h>

struct writer;

/* Borrows the descriptor. NULL on failure. */
struct writer *writer_start(int descriptor, size_t queue_bytes);
/* Waits until the queue is written, and frees it. If the reader takes nothing for a second, the
 * blocked thread and its memory are left for the process's exit. */
void writer_stop(struct writer *writer);

/* Queues whole lines, or drops them and returns false. Never waits for the reader. */
bool writer_add(struct writer *writer, struct slice lines);
/* Counts a line that could not even be made. */
void writer_count_drop(struct writer *writer);
/* Lines that were dropped, or that the descriptor refused. */
uint64_t writer_dropped(const struct writer *writer);
/* False from a drop until the descriptor has taken a whole batch again. */
bool writer_is_keeping_up(const struct writer *writer);
