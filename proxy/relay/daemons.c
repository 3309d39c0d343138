#include "proxy/relay/daemons.h"

#include <stdlib.h>
#include <string.h>

/* Enough for an ordinary request and response. Daemons have this, times a power of two. */
enum { LEAST_MEMORY = 12 * 1024 };

/* MHD_USE_NO_THREAD_SAFETY, by number: the library that runs may be newer than its header. Without
 * it, 1.0 puts off a new connection and signals each resume. Older versions pass over it. */
enum { FLAG_ONE_THREAD = 1U << 19 };

struct daemon {
    struct MHD_Daemon *mhd;
    struct daemons *daemons;
    size_t memory;
    LIST_ENTRY(daemon) entry;
    struct task run;
    uv_poll_t poll;
};

void daemon_schedule(struct daemon *daemon) {
    task_next_turn(daemon->daemons->tasks, &daemon->run);
}

void daemon_run(struct daemon *daemon) {
    task_cancel(&daemon->run);
    MHD_run(daemon->mhd);
    const struct daemon_callbacks *callbacks = &daemon->daemons->callbacks;
    callbacks->after_run(callbacks->user);
    /* Clients are timed out elsewhere, so only a timeout of 0 matters: work is left. */
    MHD_UNSIGNED_LONG_LONG timeout_ms = 0;
    if (MHD_get_timeout(daemon->mhd, &timeout_ms) == MHD_YES && timeout_ms == 0) {
        daemon_schedule(daemon);
    }
}

static void run_task(struct task *task) {
    daemon_run(OWNER_OF(task, struct daemon, run));
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    struct daemon *daemon = OWNER_OF(poll, struct daemon, poll);
    daemon_run(daemon);
    tasks_run(daemon->daemons->tasks);
}

/* Nothing here reads the decoded path, and some versions refuse a %00 in it. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is libmicrohttpd's */
static size_t leave_escaped(void *user, struct MHD_Connection *connection, char *text) {
    (void)user, (void)connection;
    return strlen(text);
}

static struct MHD_Daemon *start_mhd(const struct daemons *daemons, size_t memory) {
    const struct daemon_callbacks *callbacks = &daemons->callbacks;
    void *user = callbacks->user;
    /* clang-format off */
    return MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME | MHD_ALLOW_UPGRADE |
            FLAG_ONE_THREAD,
        0, NULL, NULL, callbacks->on_request, user,
        MHD_OPTION_NOTIFY_CONNECTION, callbacks->on_connection, user,
        MHD_OPTION_URI_LOG_CALLBACK, callbacks->on_target, user,
        MHD_OPTION_NOTIFY_COMPLETED, callbacks->on_completed, user,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, memory,
        MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL,
        MHD_OPTION_CONNECTION_LIMIT, 2U * CONNECTIONS_PER_DAEMON, /* never reached */
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_END);
    /* clang-format on */
}

static struct daemon *daemon_new(struct daemons *daemons, size_t memory) {
    struct daemon *daemon = malloc(sizeof *daemon);
    struct MHD_Daemon *mhd = daemon ? start_mhd(daemons, memory) : NULL;
    if (!mhd) {
        free(daemon);
        return NULL;
    }
    *daemon =
        (struct daemon){.mhd = mhd, .daemons = daemons, .memory = memory, .run.run = run_task};
    int epoll = MHD_get_daemon_info(mhd, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    if (uv_poll_init(tasks_loop(daemons->tasks), &daemon->poll, epoll) != 0) {
        MHD_stop_daemon(mhd);
        free(daemon);
        return NULL;
    }
    uv_poll_start(&daemon->poll, UV_READABLE, on_ready);
    LIST_INSERT_HEAD(&daemons->all, daemon, entry);
    return daemon;
}

static unsigned count_connections(const struct daemon *daemon) {
    return MHD_get_daemon_info(daemon->mhd, MHD_DAEMON_INFO_CURRENT_CONNECTIONS)->num_connections;
}

struct daemon *daemons_get(struct daemons *daemons, size_t memory) {
    size_t rounded = LEAST_MEMORY;
    while (rounded < memory) {
        rounded *= 2;
    }
    struct daemon *daemon = NULL;
    LIST_FOREACH(daemon, &daemons->all, entry) {
        if (daemon->memory == rounded && count_connections(daemon) < CONNECTIONS_PER_DAEMON) {
            return daemon;
        }
    }
    return daemon_new(daemons, rounded);
}

size_t daemon_memory(const struct daemon *daemon) {
    return daemon->memory;
}

bool daemon_adopt(struct daemon *daemon, int socket, const struct sockaddr *peer, socklen_t size) {
    return MHD_add_connection(daemon->mhd, socket, peer, size) == MHD_YES;
}

static void free_daemon(uv_handle_t *handle) {
    free(OWNER_OF(handle, struct daemon, poll));
}

static void daemon_stop(struct daemon *daemon) {
    LIST_REMOVE(daemon, entry);
    task_cancel(&daemon->run);
    uv_close((uv_handle_t *)&daemon->poll, free_daemon);
    MHD_stop_daemon(daemon->mhd);
}

void daemons_stop_empty(struct daemons *daemons) {
    bool has_spare = false;
    for (struct daemon *daemon = LIST_FIRST(&daemons->all), *next; daemon; daemon = next) {
        next = LIST_NEXT(daemon, entry);
        if (count_connections(daemon)) {
            continue;
        }
        if (daemon->memory == LEAST_MEMORY && !has_spare) {
            has_spare = true;
        } else {
            daemon_stop(daemon);
        }
    }
}

void daemons_close(struct daemons *daemons) {
    while (!LIST_EMPTY(&daemons->all)) {
        daemon_stop(LIST_FIRST(&daemons->all));
    }
}
