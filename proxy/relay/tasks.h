/* Work that a callback leaves for later. libcurl and libmicrohttpd must not be entered from their
 * own callbacks, so those only record what happened and schedule a task. */
#pragma once

#include "core/base/queue.h"

#include <stddef.h>
#include <uv.h>

/* The struct of which `pointer` is the `member`. */
#define OWNER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

struct task_list {
    TAILQ_HEAD(, task) queue;
    size_t count;
};

struct task {
    void (*run)(struct task *task); /* may free the task, after task_cancel() */
    struct task_list *list;         /* where it waits, or NULL */
    TAILQ_ENTRY(task) entry;
};

struct tasks {
    struct task_list soon;
    struct task_list next_turn;
    struct task_list low_priority;
    uv_idle_t idle;
};

void tasks_init(struct tasks *tasks, uv_loop_t *loop);
void tasks_close(struct tasks *tasks);

static inline uv_loop_t *tasks_loop(const struct tasks *tasks) {
    return tasks->idle.loop;
}

/* Scheduling a task that is already waiting does nothing. */

/* Runs the task at the end of the current libuv callback. */
void task_soon(struct tasks *tasks, struct task *task);
/* Runs it on the loop's next turn. For work that may ask for itself again: I/O goes on between. */
void task_next_turn(struct tasks *tasks, struct task *task);
/* Lets what the sockets bring go first. Each turn runs one such task, and one more for every 128
 * that wait, so that a busy loop still keeps up with them. */
void task_low_priority(struct tasks *tasks, struct task *task);
void task_cancel(struct task *task);

/* For a list that its owner empties by itself. */
void task_list_init(struct task_list *list);
void task_enlist(struct task_list *list, struct task *task);
/* The one that has waited longest, or NULL. */
struct task *task_list_take(struct task_list *list);

/* Every libuv callback that can lead to task_soon() ends with this. */
void tasks_run(struct tasks *tasks);
