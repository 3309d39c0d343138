/* One loop's calls to observers that are too slow for it. libuv's thread pool makes them in order,
 * a batch at a time, so a loop never has more than one thread working for it. */
#pragma once

#include "proxy/observe/call.h"

#include <uv.h>

struct waiting_call {
    STAILQ_ENTRY(waiting_call) link;
    struct backlog_user *user;
    struct call call;
    void *block; /* freed once the call has been made */
    size_t charged_bytes;
};

/* An observer, and its part of a backlog. */
struct backlog_user {
    uint64_t batch; /* that of its latest call; 0 if it had none */
    struct observer observer;
    atomic_size_t waiting_bytes;
    struct waiting_call closing; /* needs no allocation, so that every exchange gets its log line */
};

STAILQ_HEAD(waiting_calls, waiting_call);

struct backlog {
    uv_loop_t *loop;
    agui_budget *budget;
    size_t max_bytes_each;
    struct metrics_shard *loop_shard;
    struct metrics_shard *pool_shard;

    uv_work_t work;
    struct waiting_calls gathering;
    struct waiting_calls running; /* the pool's */
    uint64_t batches_begun;
    uint64_t batches_done;
    atomic_bool is_hurried;
};

/* Each backlog writes to two shards of the metrics. */
enum { SHARDS_PER_BACKLOG = 2 };

/* Sets up the pool for `count` backlogs. Call it before the first. */
void backlogs_prepare(size_t count);

/* The rest is for the loop's thread. The loop must run until the backlog is idle. */

void backlog_init(struct backlog *backlog, uv_loop_t *loop, struct observatory *observatory,
                  size_t index, size_t max_bytes_each);

static inline bool backlog_is_idle(const struct backlog *backlog) {
    return backlog->batches_done == backlog->batches_begun;
}

/* While this holds, the observer is the pool's. */
static inline bool backlog_has(const struct backlog *backlog, const struct backlog_user *user) {
    return user->batch > backlog->batches_done;
}

/* Copies the call. False when out of memory, and for a piece of body that a limit has no room
 * for. */
bool backlog_add(struct backlog *backlog, struct backlog_user *user, const struct call *call);
/* Adds the user's last call. `block` holds the user, and is freed after it. */
void backlog_add_last(struct backlog *backlog, struct backlog_user *user, const struct call *call,
                      void *block);

/* From now on, pieces of body are skipped rather than judged. */
void backlog_hurry(struct backlog *backlog);
