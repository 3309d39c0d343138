#include "proxy/relay/multi.h"

#include "proxy/http/new_multi.h"

#include <stdint.h>
#include <stdlib.h>

struct multi {
    struct tasks *tasks;
    CURLM *curl;
    bool tries_unpolled;
    uv_timer_t timer;
    struct task timeout;
};

struct socket_watch {
    struct multi *multi;
    CURL *easy;
    curl_socket_t socket;
    int events;
    struct task next_step;
    bool has_poll;
    uv_poll_t poll;
};

static void finish(struct multi *multi, CURL *easy, CURLcode result) {
    char *private = NULL;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &private);
    struct multi_job *job = (void *)private;
    if (job && !job->is_done) { /* libcurl has handles of its own */
        job->is_done = true;
        job->result = result;
        task_soon(multi->tasks, job->owner);
    }
}

static void act(struct multi *multi, curl_socket_t socket, int readiness) {
    int count = 0;
    curl_multi_socket_action(multi->curl, socket, readiness, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(multi->curl, &count));) {
        finish(multi, message->easy_handle, message->data.result);
    }
}

static void on_socket_ready(uv_poll_t *poll, int status, int events) {
    struct socket_watch *watch = OWNER_OF(poll, struct socket_watch, poll);
    struct multi *multi = watch->multi;
    if (status < 0) {
        /* libuv names no event and has stopped the watch. libcurl finds the error by itself. */
        uv_poll_start(poll, watch->events, on_socket_ready);
        events = watch->events;
    }
    act(multi, watch->socket,
        (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
            (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
    tasks_run(multi->tasks);
}

static void free_watch(uv_handle_t *handle) {
    free(OWNER_OF(handle, struct socket_watch, poll));
}

static void start_poll(struct task *task) {
    struct socket_watch *watch = OWNER_OF(task, struct socket_watch, next_step);
    struct multi *multi = watch->multi;
    watch->has_poll = uv_poll_init_socket(multi->timer.loop, &watch->poll, watch->socket) == 0;
    if (watch->has_poll) {
        uv_poll_start(&watch->poll, watch->events, on_socket_ready);
    } else {
        finish(multi, watch->easy, CURLE_OUT_OF_MEMORY);
    }
}

/* A connection within the host is made at once, and then needs no poll and no turn of the loop. */
static void try_unpolled(struct task *task) {
    struct socket_watch *watch = OWNER_OF(task, struct socket_watch, next_step);
    task->run = start_poll;
    task_soon(watch->multi->tasks, task);
    act(watch->multi, watch->socket, 0); /* may free the watch */
}

static struct socket_watch *watch_new(struct multi *multi, curl_socket_t socket) {
    struct socket_watch *watch = malloc(sizeof *watch);
    if (watch) {
        *watch = (struct socket_watch){.multi = multi, .socket = socket};
        watch->next_step.run = multi->tries_unpolled ? try_unpolled : start_poll;
        task_soon(multi->tasks, &watch->next_step);
        curl_multi_assign(multi->curl, socket, watch);
    }
    return watch;
}

static void watch_close(struct socket_watch *watch) {
    task_cancel(&watch->next_step);
    if (watch->has_poll) {
        uv_close((uv_handle_t *)&watch->poll, free_watch);
    } else {
        free(watch);
    }
}

static int on_socket_change(CURL *easy, curl_socket_t socket, int what, void *user, void *known) {
    struct multi *multi = user;
    struct socket_watch *watch = known;
    if (what == CURL_POLL_REMOVE) {
        if (watch) {
            watch_close(watch);
        }
        return 0;
    }
    watch = watch ? watch : watch_new(multi, socket);
    if (!watch) {
        /* Returning an error would end every job, not just this one. */
        finish(multi, easy, CURLE_OUT_OF_MEMORY);
        return 0;
    }
    bool reads = what == CURL_POLL_IN || what == CURL_POLL_INOUT;
    bool writes = what == CURL_POLL_OUT || what == CURL_POLL_INOUT;
    watch->easy = easy;
    watch->events = (reads ? UV_READABLE : 0) | (writes ? UV_WRITABLE : 0);
    if (watch->has_poll) {
        uv_poll_start(&watch->poll, watch->events, on_socket_ready);
    }
    return 0;
}

static void run_timeout(struct task *task) {
    act(OWNER_OF(task, struct multi, timeout), CURL_SOCKET_TIMEOUT, 0);
}

static void on_timer(uv_timer_t *timer) {
    struct multi *multi = OWNER_OF(timer, struct multi, timer);
    task_soon(multi->tasks, &multi->timeout);
    tasks_run(multi->tasks);
}

static int on_timer_change(CURLM *curl, long timeout_ms, void *user) {
    (void)curl;
    struct multi *multi = user;
    uv_timer_stop(&multi->timer);
    if (timeout_ms == 0) {
        task_next_turn(multi->tasks, &multi->timeout);
    } else if (timeout_ms > 0) {
        /* libuv's clock is cached and coarse, and libcurl sets no new timer if woken early. */
        uv_update_time(multi->timer.loop);
        uv_timer_start(&multi->timer, on_timer, (uint64_t)timeout_ms + 2, 0);
    }
    return 0;
}

struct multi *multi_new(struct tasks *tasks, bool tries_unpolled) {
    struct multi *multi = malloc(sizeof *multi);
    CURLM *curl = multi ? new_multi_with_quick_exit() : NULL;
    if (!curl) {
        free(multi);
        return NULL;
    }
    *multi = (struct multi){
        .tasks = tasks, .curl = curl, .tries_unpolled = tries_unpolled, .timeout.run = run_timeout};
    uv_timer_init(tasks_loop(tasks), &multi->timer);
    curl_multi_setopt(curl, CURLMOPT_SOCKETFUNCTION, on_socket_change);
    curl_multi_setopt(curl, CURLMOPT_SOCKETDATA, multi);
    curl_multi_setopt(curl, CURLMOPT_TIMERFUNCTION, on_timer_change);
    curl_multi_setopt(curl, CURLMOPT_TIMERDATA, multi);
    return multi;
}

static void free_multi(uv_handle_t *handle) {
    free(OWNER_OF(handle, struct multi, timer));
}

void multi_free(struct multi *multi) {
    if (multi) {
        curl_multi_cleanup(multi->curl);
        task_cancel(&multi->timeout);
        uv_close((uv_handle_t *)&multi->timer, free_multi);
    }
}

bool multi_add(struct multi *multi, struct multi_job *job) {
    curl_easy_setopt(job->easy, CURLOPT_PRIVATE, job);
    if (curl_multi_add_handle(multi->curl, job->easy) != CURLM_OK) {
        return false;
    }
    /* libcurl has asked for the next turn, but this one saves a round of the loop. */
    task_cancel(&multi->timeout);
    task_soon(multi->tasks, &multi->timeout);
    return true;
}

void multi_remove(struct multi *multi, struct multi_job *job) {
    curl_multi_remove_handle(multi->curl, job->easy);
}
