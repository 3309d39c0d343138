#include "proxy/admin/port.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { IDLE_SECONDS = 10, RETRY_MS = 250 };

struct admin_port {
    int listener;
    int wake_signal;
    atomic_bool is_stopping;
    bool has_thread;
    pthread_t thread;
    struct MHD_Daemon *daemon;
    struct MHD_Connection *connections[MAX_ADMIN_CONNECTIONS]; /* by their latest request */
    size_t count;
};

/* Returns whether it was listed. */
static bool unlist(struct admin_port *port, const struct MHD_Connection *connection) {
    for (size_t i = 0; i < port->count; i++) {
        if (port->connections[i] == connection) {
            port->count--;
            memmove(&port->connections[i], &port->connections[i + 1],
                    (port->count - i) * sizeof(struct MHD_Connection *));
            return true;
        }
    }
    return false;
}

static bool is_suspended(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_SUSPENDED)->suspended;
}

static void close_oldest(struct admin_port *port) {
    size_t i = 0;
    while (i + 1 < port->count && is_suspended(port->connections[i])) {
        i++;
    }
    struct MHD_Connection *oldest = port->connections[i];
    shutdown(MHD_get_connection_info(oldest, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
             SHUT_RDWR);
    unlist(port, oldest);
}

static void on_connection(void *user, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode code) {
    (void)context;
    struct admin_port *port = user;
    if (code != MHD_CONNECTION_NOTIFY_STARTED) {
        unlist(port, connection);
        return;
    }
    if (port->count == MAX_ADMIN_CONNECTIONS) {
        close_oldest(port);
    }
    port->connections[port->count++] = connection;
}

static void *on_target(void *user, const char *target, struct MHD_Connection *connection) {
    (void)target;
    struct admin_port *port = user;
    if (unlist(port, connection)) {
        port->connections[port->count++] = connection;
    }
    return NULL;
}

/* False if trying again at once would fail too. */
static bool accept_one(struct admin_port *port) {
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    int socket =
        accept4(port->listener, (struct sockaddr *)&peer, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
        return errno == EAGAIN || errno == EINTR || errno == ECONNABORTED;
    }
    MHD_add_connection(port->daemon, socket, (struct sockaddr *)&peer, size);
    return true;
}

static int wait_ms(struct MHD_Daemon *daemon, bool is_accepting) {
    MHD_UNSIGNED_LONG_LONG due_ms = 0;
    int wait = MHD_get_timeout(daemon, &due_ms) == MHD_YES ? (int)due_ms : -1;
    return !is_accepting && (wait < 0 || wait > RETRY_MS) ? RETRY_MS : wait;
}

static void *run(void *argument) {
    enum { WAKE, CONNECTIONS, LISTENER, WATCHES };
    struct admin_port *port = argument;
    pthread_setname_np(pthread_self(), "agui-admin");
    int epoll = MHD_get_daemon_info(port->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    for (bool is_accepting = true, is_last = false; !is_last;) {
        struct pollfd watches[WATCHES] = {
            [WAKE] = {.fd = port->wake_signal, .events = POLLIN},
            [CONNECTIONS] = {.fd = epoll, .events = POLLIN},
            [LISTENER] = {.fd = is_accepting ? port->listener : -1, .events = POLLIN},
        };
        poll(watches, WATCHES, wait_ms(port->daemon, is_accepting));
        if (watches[WAKE].revents) {
            eventfd_read(port->wake_signal, &(eventfd_t){0});
        }
        /* One more run follows the stop, for the connections that were resumed before it. */
        is_last = port->is_stopping;
        is_accepting = !watches[LISTENER].revents || accept_one(port);
        MHD_run(port->daemon);
    }
    return NULL;
}

struct admin_port *admin_port_new(int listener, MHD_AccessHandlerCallback on_request,
                                  MHD_RequestCompletedCallback on_completed, void *user) {
    struct admin_port *port = calloc(1, sizeof *port);
    if (!port) {
        return NULL;
    }
    port->listener = listener;
    port->wake_signal = eventfd(0, EFD_CLOEXEC);
    /* clang-format off */
    port->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
        on_request, user,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, user,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, port,
        MHD_OPTION_URI_LOG_CALLBACK, on_target, port,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_END);
    /* clang-format on */
    if (port->wake_signal < 0 || !port->daemon) {
        admin_port_free(port);
        return NULL;
    }
    return port;
}

bool admin_port_start(struct admin_port *port) {
    port->has_thread = pthread_create(&port->thread, NULL, run, port) == 0;
    return port->has_thread;
}

void admin_port_resume(struct admin_port *port, struct MHD_Connection *connection) {
    MHD_resume_connection(connection);
    /* A resume neither readies libmicrohttpd's descriptor nor shows in its timeout. */
    eventfd_write(port->wake_signal, 1);
}

void admin_port_free(struct admin_port *port) {
    if (!port) {
        return;
    }
    if (port->has_thread) {
        port->is_stopping = true;
        eventfd_write(port->wake_signal, 1);
        pthread_join(port->thread, NULL);
    }
    if (port->daemon) {
        MHD_stop_daemon(port->daemon);
    }
    if (port->wake_signal >= 0) {
        close(port->wake_signal);
    }
    free(port);
}
