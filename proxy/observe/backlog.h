/* The steps that wait to be judged off one worker's loop, because they or an earlier one of their
 * exchange would be slow. libuv's thread pool takes them in order, a batch at a time, so a loop
 * never has more than one thread working for it. */
#pragma once

#include "core/base/queue.h"
#include "proxy/observe/validation.h"

#include <uv.h>

/* Steps of one exchange that came in a row. */
struct backlog_entry {
    TAILQ_ENTRY(backlog_entry) link;
    struct backlog_user *user;
    struct transcript steps;
};

/* A validation, and its part of a backlog. It begins a block from malloc(). */
struct backlog_user {
    uint64_t batch; /* that of its latest entry; 0 if it had none */
    struct validation validation;
    atomic_size_t waiting_bytes;
    /* These need no allocation, so that every exchange gets its log line. */
    struct backlog_entry last_entry;
    struct closing closing;
};

TAILQ_HEAD(backlog_entries, backlog_entry);

struct backlog {
    uv_loop_t *loop;
    struct observer_context *context;
    size_t max_bytes_each;
    uint32_t loop_slot; /* the thread slot of the loop; the pool's is the next */

    uv_work_t work;
    struct backlog_entries gathering;
    struct backlog_entries running; /* the pool's */
    uint64_t batches_begun;
    uint64_t batches_done;
    atomic_bool is_hurried;
};

/* Sets up the pool for `count` backlogs. Call it before the first. */
void backlogs_prepare(size_t count);

/* The rest is for the loop's thread. The loop must run until the backlog is idle. */

void backlog_init(struct backlog *backlog, uv_loop_t *loop, struct observer_context *context,
                  size_t worker_index, size_t max_bytes_each);

static inline bool backlog_is_idle(const struct backlog *backlog) {
    return backlog->batches_done == backlog->batches_begun;
}

/* While this holds, the validation is the pool's. */
static inline bool backlog_has(const struct backlog *backlog, const struct backlog_user *user) {
    return user->batch > backlog->batches_done;
}

/* Copies the step; with NULL, the validation only catches up. False when out of memory, and for a
 * piece of body that a limit has no room for. */
bool backlog_add(struct backlog *backlog, struct backlog_user *user, const struct step *step);
/* Closes the validation after its steps, and then frees the user. */
void backlog_add_closing(struct backlog *backlog, struct backlog_user *user,
                         const struct closing *closing);

/* From now on, pieces of body are skipped rather than judged. */
void backlog_hurry(struct backlog *backlog);
