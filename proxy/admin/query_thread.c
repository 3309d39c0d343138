#include "proxy/admin/query_thread.h"

#include <pthread.h>
#include <stdlib.h>

/* A suspended connection cannot be closed to make room, so some are left for probes. */
enum { MAX_TAKEN = MAX_ADMIN_CONNECTIONS - 8 };

struct query_thread {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct admin_port *port;
    STAILQ_HEAD(, request) waiting;
    size_t taken_count; /* those that wait, and the one at hand */
    atomic_bool is_stopping;
};

static void *run(void *argument) {
    struct query_thread *thread = argument;
    pthread_setname_np(pthread_self(), "agui-admin-live");
    pthread_mutex_lock(&thread->lock);
    while (thread->taken_count || !thread->is_stopping) {
        struct request *request = STAILQ_FIRST(&thread->waiting);
        if (!request) {
            pthread_cond_wait(&thread->changed, &thread->lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&thread->waiting, link);
        if (!thread->is_stopping) {
            pthread_mutex_unlock(&thread->lock);
            request_print(request, request->page->print);
            pthread_mutex_lock(&thread->lock);
        }
        thread->taken_count--;
        admin_port_resume(thread->port, request->connection);
    }
    pthread_mutex_unlock(&thread->lock);
    return NULL;
}

struct query_thread *query_thread_start(struct admin_port *port) {
    struct query_thread *thread = malloc(sizeof *thread);
    if (!thread) {
        return NULL;
    }
    *thread = (struct query_thread){
        .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .port = port};
    if (pthread_create(&thread->thread, NULL, run, thread) != 0) {
        free(thread);
        return NULL;
    }
    return thread;
}

bool query_thread_take(struct query_thread *thread, struct request *request) {
    pthread_mutex_lock(&thread->lock);
    bool has_room = thread->taken_count < MAX_TAKEN && !thread->is_stopping;
    if (has_room) {
        MHD_suspend_connection(request->connection);
        request->is_cancelled = &thread->is_stopping;
        STAILQ_INSERT_TAIL(&thread->waiting, request, link);
        thread->taken_count++;
        pthread_cond_signal(&thread->changed);
    }
    pthread_mutex_unlock(&thread->lock);
    return has_room;
}

void query_thread_stop(struct query_thread *thread) {
    pthread_mutex_lock(&thread->lock);
    thread->is_stopping = true;
    pthread_cond_signal(&thread->changed);
    pthread_mutex_unlock(&thread->lock);
    pthread_join(thread->thread, NULL);
}

void query_thread_free(struct query_thread *thread) {
    free(thread);
}
