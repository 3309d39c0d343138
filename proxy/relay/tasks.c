#include "proxy/relay/tasks.h"

enum { WAITING_PER_EXTRA_TASK = 128 };

void task_list_init(struct task_list *list) {
    TAILQ_INIT(&list->queue);
    list->count = 0;
}

void task_enlist(struct task_list *list, struct task *task) {
    if (!task->list) {
        task->list = list;
        TAILQ_INSERT_TAIL(&list->queue, task, entry);
        list->count++;
    }
}

void task_cancel(struct task *task) {
    if (task->list) {
        TAILQ_REMOVE(&task->list->queue, task, entry);
        task->list->count--;
        task->list = NULL;
    }
}

struct task *task_list_take(struct task_list *list) {
    struct task *task = TAILQ_FIRST(&list->queue);
    if (task) {
        task_cancel(task);
    }
    return task;
}

void tasks_run(struct tasks *tasks) {
    for (struct task *task; (task = task_list_take(&tasks->soon));) {
        task->run(task);
    }
}

static void promote(struct tasks *tasks, struct task_list *list, size_t most) {
    for (struct task *task; most && (task = task_list_take(list)); most--) {
        task_enlist(&tasks->soon, task);
    }
}

static void on_turn(uv_idle_t *idle) {
    struct tasks *tasks = OWNER_OF(idle, struct tasks, idle);
    promote(tasks, &tasks->next_turn, tasks->next_turn.count);
    promote(tasks, &tasks->low_priority, 1 + tasks->low_priority.count / WAITING_PER_EXTRA_TASK);
    if (tasks->low_priority.count == 0) {
        uv_idle_stop(idle);
    }
    tasks_run(tasks);
}

void task_soon(struct tasks *tasks, struct task *task) {
    task_enlist(&tasks->soon, task);
}

void task_next_turn(struct tasks *tasks, struct task *task) {
    task_enlist(&tasks->next_turn, task);
    /* Not a timer of 0 ms: one that restarts itself keeps libuv from ever polling. */
    uv_idle_start(&tasks->idle, on_turn);
}

void task_low_priority(struct tasks *tasks, struct task *task) {
    task_enlist(&tasks->low_priority, task);
    uv_idle_start(&tasks->idle, on_turn);
}

void tasks_init(struct tasks *tasks, uv_loop_t *loop) {
    task_list_init(&tasks->soon);
    task_list_init(&tasks->next_turn);
    task_list_init(&tasks->low_priority);
    uv_idle_init(loop, &tasks->idle);
}

void tasks_close(struct tasks *tasks) {
    uv_close((uv_handle_t *)&tasks->idle, NULL);
}
