/* Makes glibc's allocator return freed memory. Left alone it keeps what is freed in the middle of
 * a heap, and each thread has its own heap, so the process could hold its budget several times.
 * With another C library, these functions do nothing. */
#pragma once

#include "proxy/system/clock.h"

#include <agui/validate.h>

enum { HEAP_CHECK_INTERVAL_MS = 100 };

struct heap {
    int statm; /* owned; -1 without /proc */
    agui_time next_survey;
    int64_t least_idle_bytes; /* since memory was last given back */
};

/* Also sets up the allocator, so call it before any thread starts. */
void heap_init(struct heap *heap);
void heap_fini(struct heap *heap);

/* Spares the calling thread a system call for each page that its heap grows by, in a burst of
 * connections. It takes address space only, and no memory. */
void heap_make_room(void);

/* Call it every HEAP_CHECK_INTERVAL_MS, from a thread that relays nothing. Lowers the budget's
 * peak. */
void heap_return_idle_memory(struct heap *heap, agui_budget *budget);
