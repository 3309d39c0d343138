#include "proxy/observe/backlog.h"

#include "core/base/account.h"
#include "proxy/system/clock.h"

#include <malloc.h>
#include <stdlib.h>

/* Bounds how long one costly stream can hold up the findings of the others. */
enum { LONGEST_WAIT = 30 * SECOND };

void backlogs_prepare(size_t count) {
    char threads[24];
    snprintf(threads, sizeof threads, "%zu", count);
    setenv("UV_THREADPOOL_SIZE", threads, 1);
}

static bool is_piece(const struct call *call) {
    return call->kind == CALL_FEED || call->kind == CALL_REQUEST_BODY;
}

static void release(struct backlog *backlog, struct backlog_user *user, size_t bytes) {
    user->waiting_bytes -= bytes;
    budget_give(backlog->budget, bytes);
}

static void make_call(struct backlog *backlog, struct waiting_call *waiting) {
    struct call *call = &waiting->call;
    struct observer *observer = &waiting->user->observer;
    bool is_late = call->kind == CALL_FEED && clock_now() - call->time > LONGEST_WAIT;
    observer_use_shard(observer, backlog->pool_shard);
    if (is_late || (is_piece(call) && backlog->is_hurried)) {
        observer_note_gap(observer);
    } else {
        call_make(call, observer);
    }
    release(backlog, waiting->user, waiting->charged_bytes);
    free(waiting->block);
}

static void run_batch(uv_work_t *work) {
    struct backlog *backlog = work->data;
    struct waiting_call *next = STAILQ_FIRST(&backlog->running);
    for (struct waiting_call *waiting = next; waiting; waiting = next) {
        next = STAILQ_NEXT(waiting, link);
        make_call(backlog, waiting);
    }
}

static void begin_batch(struct backlog *backlog);

static void end_batch(uv_work_t *work, int status) {
    (void)status;
    struct backlog *backlog = work->data;
    backlog->batches_done++;
    if (!STAILQ_EMPTY(&backlog->gathering)) {
        begin_batch(backlog);
    }
}

static void begin_batch(struct backlog *backlog) {
    STAILQ_INIT(&backlog->running);
    STAILQ_CONCAT(&backlog->running, &backlog->gathering);
    backlog->batches_begun++;
    uv_queue_work(backlog->loop, &backlog->work, run_batch, end_batch);
}

void backlog_init(struct backlog *backlog, uv_loop_t *loop, struct observatory *observatory,
                  size_t index, size_t max_bytes_each) {
    *backlog = (struct backlog){
        .loop = loop,
        .budget = observatory->budget,
        .max_bytes_each = max_bytes_each,
        .loop_shard = metrics_shard(observatory->metrics, SHARDS_PER_BACKLOG * index),
        .pool_shard = metrics_shard(observatory->metrics, SHARDS_PER_BACKLOG * index + 1),
        .work.data = backlog,
    };
    STAILQ_INIT(&backlog->gathering);
    /* libuv starts its threads on first use and aborts if it cannot: better now than mid-stream. */
    begin_batch(backlog);
}

static void enqueue(struct backlog *backlog, struct waiting_call *waiting) {
    waiting->user->batch = backlog->batches_begun + 1;
    STAILQ_INSERT_TAIL(&backlog->gathering, waiting, link);
    if (backlog_is_idle(backlog)) {
        begin_batch(backlog);
    }
}

/* Only a piece can be refused: the other calls come once an exchange. */
static bool charge(struct backlog *backlog, struct backlog_user *user, const struct call *call,
                   size_t bytes) {
    size_t waiting = user->waiting_bytes + bytes;
    if (!is_piece(call)) {
        budget_overdraw(backlog->budget, bytes);
    } else if (waiting > backlog->max_bytes_each || !budget_take(backlog->budget, bytes, waiting)) {
        return false;
    }
    user->waiting_bytes += bytes;
    return true;
}

bool backlog_add(struct backlog *backlog, struct backlog_user *user, const struct call *call) {
    size_t size = sizeof(struct waiting_call) + call->bytes.size;
    size_t charged_bytes = size + BLOCK_OVERHEAD_BYTES;
    if (!charge(backlog, user, call, charged_bytes)) {
        return false;
    }
    struct waiting_call *waiting = malloc(size);
    if (!waiting) {
        release(backlog, user, charged_bytes);
        return false;
    }
    *waiting = (struct waiting_call){
        .user = user, .call = *call, .block = waiting, .charged_bytes = charged_bytes};
    if (call->bytes.size) {
        waiting->call.bytes.data = memcpy(waiting + 1, call->bytes.data, call->bytes.size);
    }
    enqueue(backlog, waiting);
    return true;
}

void backlog_add_last(struct backlog *backlog, struct backlog_user *user, const struct call *call,
                      void *block) {
    user->closing = (struct waiting_call){
        .user = user, .call = *call, .block = block, .charged_bytes = malloc_usable_size(block)};
    charge(backlog, user, call, user->closing.charged_bytes);
    enqueue(backlog, &user->closing);
}

void backlog_hurry(struct backlog *backlog) {
    backlog->is_hurried = true;
}
