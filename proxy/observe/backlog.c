#include "proxy/observe/backlog.h"

#include "core/base/account.h"

#include <malloc.h>
#include <stdlib.h>

/* Bounds how long one costly stream can hold up the findings of the others. */
enum { LONGEST_WAIT = 30 * SECOND };

void backlogs_prepare(size_t count) {
    char threads[24];
    snprintf(threads, sizeof threads, "%zu", count);
    setenv("UV_THREADPOOL_SIZE", threads, 1);
}

/* Counts a whole entry for each step, though steps that come in a row share one. */
static size_t bytes_of_step(const struct step *step) {
    return transcript_bytes_for(step) + sizeof(struct backlog_entry) + 2 * BLOCK_OVERHEAD_BYTES;
}

/* Once the relay has let go of an exchange, nothing but the budget bounds how many wait. */
static size_t bytes_of_user(struct backlog_user *user) {
    return malloc_usable_size(user) + malloc_usable_size(user->validation.record);
}

static void give_back(struct backlog *backlog, struct backlog_user *user, size_t bytes) {
    user->waiting_bytes -= bytes;
    budget_give(backlog->context->budget, bytes);
}

/* ---- In the pool ---------------------------------------------------------------------------- */

static void take_step(struct backlog *backlog, struct backlog_user *user, const struct step *step) {
    bool is_late = step->kind == STEP_RESPONSE_BODY && clock_now() - step->time > LONGEST_WAIT;
    bool is_dropped = is_late || (step_is_body(step) && backlog->is_hurried);
    validation_take(&user->validation, is_dropped ? &(struct step){.kind = STEP_GAP} : step,
                    PACE_ANY);
    give_back(backlog, user, bytes_of_step(step));
}

static void run_entry(struct backlog *backlog, struct backlog_entry *entry) {
    struct backlog_user *user = entry->user;
    user->validation.record->thread_slot = backlog->loop_slot + 1;
    validation_catch_up(&user->validation);
    for (struct step_walk walk = {.next = entry->steps.first}; step_walk_next(&walk);) {
        take_step(backlog, user, &walk.step);
        transcript_drop_first(&entry->steps);
    }
    if (entry != &user->last_entry) {
        free(entry);
        return;
    }
    size_t bytes = bytes_of_user(user);
    validation_close(&user->validation, &user->closing);
    give_back(backlog, user, bytes);
    free(user);
}

static void run_batch(uv_work_t *work) {
    struct backlog *backlog = work->data;
    struct backlog_entry *next = TAILQ_FIRST(&backlog->running);
    for (struct backlog_entry *entry = next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        run_entry(backlog, entry);
    }
}

/* ---- On the loop ---------------------------------------------------------------------------- */

static void begin_batch(struct backlog *backlog);

static void end_batch(uv_work_t *work, int status) {
    (void)status;
    struct backlog *backlog = work->data;
    backlog->batches_done++;
    if (!TAILQ_EMPTY(&backlog->gathering)) {
        begin_batch(backlog);
    }
}

static void begin_batch(struct backlog *backlog) {
    TAILQ_INIT(&backlog->running);
    TAILQ_CONCAT(&backlog->running, &backlog->gathering, link);
    backlog->batches_begun++;
    uv_queue_work(backlog->loop, &backlog->work, run_batch, end_batch);
}

void backlog_init(struct backlog *backlog, uv_loop_t *loop, struct observer_context *context,
                  size_t worker_index, size_t max_bytes_each) {
    *backlog = (struct backlog){
        .loop = loop,
        .context = context,
        .max_bytes_each = max_bytes_each,
        .loop_slot = (uint32_t)(THREAD_SLOTS_PER_WORKER * worker_index),
        .work.data = backlog,
    };
    TAILQ_INIT(&backlog->gathering);
    /* libuv starts its threads on first use and aborts if it cannot: better now than mid-stream. */
    begin_batch(backlog);
}

static void enqueue(struct backlog *backlog, struct backlog_entry *entry) {
    entry->user->batch = backlog->batches_begun + 1;
    TAILQ_INSERT_TAIL(&backlog->gathering, entry, link);
    if (backlog_is_idle(backlog)) {
        begin_batch(backlog);
    }
}

/* What comes only once in an exchange is held whatever the limits say. */
static bool charge(struct backlog *backlog, struct backlog_user *user, size_t bytes,
                   bool may_refuse) {
    agui_budget *budget = backlog->context->budget;
    size_t waiting = user->waiting_bytes + bytes;
    if (!may_refuse) {
        budget_overdraw(budget, bytes);
    } else if (waiting > backlog->max_bytes_each || !budget_take(budget, bytes, waiting)) {
        return false;
    }
    user->waiting_bytes += bytes;
    return true;
}

static bool copy_step(struct backlog *backlog, struct backlog_user *user, const struct step *step) {
    struct backlog_entry *entry = TAILQ_LAST(&backlog->gathering, backlog_entries);
    if (step && entry && entry->user == user) {
        return transcript_add(&entry->steps, step);
    }
    entry = calloc(1, sizeof *entry);
    if (!entry || (step && !transcript_add(&entry->steps, step))) {
        free(entry);
        return false;
    }
    entry->user = user;
    enqueue(backlog, entry);
    return true;
}

bool backlog_add(struct backlog *backlog, struct backlog_user *user, const struct step *step) {
    size_t bytes = step ? bytes_of_step(step) : 0;
    if (!charge(backlog, user, bytes, step && step_is_body(step))) {
        return false;
    }
    if (!copy_step(backlog, user, step)) {
        give_back(backlog, user, bytes);
        return false;
    }
    return true;
}

void backlog_add_closing(struct backlog *backlog, struct backlog_user *user,
                         const struct closing *closing) {
    user->last_entry.user = user;
    user->closing = *closing;
    charge(backlog, user, bytes_of_user(user), false);
    enqueue(backlog, &user->last_entry);
}

void backlog_hurry(struct backlog *backlog) {
    backlog->is_hurried = true;
}
