#include "proxy/system/heap.h"

#include "core/base/account.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __GLIBC__

enum {
    OWN_MAPPING_BYTES = 256 * 1024,
    MOST_IDLE_BYTES = 4 * 1024 * 1024,
    MOST_IDLE_BUDGET_BYTES = 16 * 1024 * 1024,
    /* A survey locks each heap while it walks the free blocks, so it gets 1% of the time. */
    PAUSE_PER_SURVEY_TIME = 100,
};

static int64_t resident_bytes(const struct heap *heap) {
    char line[128] = "";
    if (pread(heap->statm, line, sizeof line - 1, 0) <= 0) {
        return 0;
    }
    const char *second_field = strchr(line, ' ');
    return second_field ? strtoll(second_field, NULL, 10) * sysconf(_SC_PAGESIZE) : 0;
}

static int64_t allocated_bytes(void) {
#if __GLIBC_PREREQ(2, 33)
    struct mallinfo2 allocated = mallinfo2();
    return (int64_t)(allocated.uordblks + allocated.hblkhd);
#else
    /* These wrap at 4 GiB, which costs a needless malloc_trim(). */
    struct mallinfo allocated = mallinfo();
    return (int64_t)(unsigned)allocated.uordblks + (unsigned)allocated.hblkhd;
#endif
}

/* Resident but not allocated. Code and stacks are in it too, so only its growth tells anything. */
static int64_t idle_bytes(const struct heap *heap) {
    int64_t allocated = allocated_bytes();
    return resident_bytes(heap) - allocated;
}

void heap_init(struct heap *heap) {
    /* Left alone, glibc raises this after a large free, and then keeps such blocks. */
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    /* Blocks in fast bins merge only later. If malloc_trim() merges them into the end of a thread's
     * heap, it does not give that end back. */
    mallopt(M_MXFAST, 0);
    *heap = (struct heap){.statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC)};
    heap->least_idle_bytes = idle_bytes(heap);
}

void heap_fini(struct heap *heap) {
    if (heap->statm >= 0) {
        close(heap->statm);
    }
}

/* glibc makes a thread's heap writable one allocation at a time, and never takes that back. */
void heap_make_room(void) {
    enum { BLOCK_BYTES = OWN_MAPPING_BYTES / 2, BLOCKS = 256 };
    void *volatile blocks[BLOCKS]; /* or the compiler would drop both loops */
    for (size_t i = 0; i < BLOCKS; i++) {
        blocks[i] = malloc(BLOCK_BYTES);
    }
    for (size_t i = 0; i < BLOCKS; i++) {
        free(blocks[i]);
    }
}

static void give_back(struct heap *heap, agui_budget *budget) {
    budget->peak_bytes = budget->used_bytes;
    /* Measured first, so that what is freed meanwhile is not taken for the new normal. */
    int64_t resident_before = resident_bytes(heap);
    int64_t idle_before = idle_bytes(heap);
    malloc_trim(0);
    heap->least_idle_bytes = idle_before - (resident_before - resident_bytes(heap));
}

/* Measures the whole heap, for what the budget does not count: connections, waiting bytes, log
 * lines and captures. */
static bool survey_finds_idle_memory(struct heap *heap) {
    if (clock_now() < heap->next_survey) {
        return false;
    }
    agui_time began = clock_read(CLOCK_THREAD_CPUTIME_ID);
    int64_t idle = idle_bytes(heap);
    agui_time pause = (clock_read(CLOCK_THREAD_CPUTIME_ID) - began) * PAUSE_PER_SURVEY_TIME;
    heap->next_survey = clock_now() + (pause > SECOND ? pause : SECOND);
    if (idle < heap->least_idle_bytes) {
        heap->least_idle_bytes = idle;
    }
    return idle > heap->least_idle_bytes + MOST_IDLE_BYTES;
}

void heap_return_idle_memory(struct heap *heap, agui_budget *budget) {
    /* What validation has freed cannot wait for a survey: another thread may take as much again. */
    if (budget->peak_bytes > budget->used_bytes + MOST_IDLE_BUDGET_BYTES ||
        survey_finds_idle_memory(heap)) {
        give_back(heap, budget);
    }
}

#else

/* musl's allocator has one heap for all threads, returns memory unasked, and has no controls. */

void heap_init(struct heap *heap) {
    (void)heap;
}

void heap_fini(struct heap *heap) {
    (void)heap;
}

void heap_make_room(void) {
}

void heap_return_idle_memory(struct heap *heap, agui_budget *budget) {
    (void)heap;
    (void)budget;
}

#endif
