#include "proxy/relay/connection.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

enum { TLS_RECORD_BYTES = 16 * 1024 };

struct connection *connection_new(struct tasks *tasks, struct connector *connector,
                                  struct task *owner) {
    struct connection *connection = malloc(sizeof *connection);
    struct link *link = connection ? link_new(connector, owner) : NULL;
    if (!link) {
        free(connection);
        return NULL;
    }
    *connection = (struct connection){
        .tasks = tasks, .owner = owner, .socket = -1, .is_tls = link->group != NULL, .link = link};
    return connection;
}

static void drop_link(struct connection *connection) {
    if (connection->link) {
        link_free(connection->link);
        connection->link = NULL;
    }
}

void connection_finish_opening(struct connection *connection) {
    struct link *link = connection->link;
    if (!link->job.is_done) {
        return;
    }
    connection->stage = CONNECTION_UNOPENED;
    if (link->job.result != CURLE_OK) {
        connection->error = link_system_error(link);
        return;
    }
    connection->socket = link_socket(link);
    if (!connection->is_tls) {
        drop_link(connection); /* libcurl would only pass the calls on */
    }
    connection->error =
        -uv_poll_init(tasks_loop(connection->tasks), &connection->poll, connection->socket);
    connection->stage = connection->error ? CONNECTION_UNOPENED : CONNECTION_OPEN;
}

static void free_connection(uv_handle_t *handle) {
    free(OWNER_OF(handle, struct connection, poll));
}

void connection_close(struct connection *connection, enum close_mode mode) {
    bool has_poll = connection->stage >= CONNECTION_OPEN;
    if (has_poll) {
        uv_close((uv_handle_t *)&connection->poll, free_connection);
    }
    drop_link(connection);
    if (has_poll && mode == CLOSE_AND_RESET) {
        setsockopt(connection->socket, IPPROTO_TCP, TCP_LINGER2, &(int){-1}, sizeof(int));
    }
    if (connection->socket >= 0) {
        close(connection->socket);
    }
    free(connection->retry_block);
    if (!has_poll) {
        free(connection);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    struct connection *connection = OWNER_OF(poll, struct connection, poll);
    if (status < 0) {
        /* libuv has stopped the watch. A read finds the error, after the bytes before it. */
        connection->watched_events = 0;
    }
    connection->is_readable |= status < 0 || (events & UV_READABLE);
    task_soon(connection->tasks, connection->owner);
    tasks_run(connection->tasks);
}

void connection_watch(struct connection *connection, int events) {
    if (events != connection->watched_events) {
        connection->watched_events = events;
        uv_poll_start(&connection->poll, events, on_ready);
    }
    /* TLS may hold bytes that the socket no longer shows. */
    if (connection->is_readable && (events & UV_READABLE)) {
        task_next_turn(connection->tasks, connection->owner);
    }
}

/* The kernel reports a reset only once, so `error` may hold one that a write has seen. */
static void note_end(struct connection *connection) {
    connection->stage = connection->error ? CONNECTION_BROKEN : CONNECTION_ENDED;
}

static size_t read_plain(struct connection *connection, char *out, size_t room) {
    connection->is_readable = false;
    ssize_t got = recv(connection->socket, out, room, 0);
    if (got > 0) {
        return (size_t)got;
    }
    if (got == 0 || (errno != EAGAIN && errno != EINTR)) {
        connection->error = got ? errno : connection->error;
        note_end(connection);
    }
    return 0;
}

/* Many servers close without a close_notify. Browsers take that for an end, and so does libcurl
 * 7.88. Later versions fail, and only their words tell it from a damaged record. */
static bool is_bare_close(const struct link *link) {
    return strstr(link->error, "unexpected eof") ||
           strstr(link->error, "SSL_ERROR_SYSCALL, errno 0");
}

static size_t read_tls(struct connection *connection, char *out, size_t room) {
    size_t size = 0;
    while (size < room && connection->is_readable) {
        size_t got = 0;
        errno = 0;
        CURLcode result = curl_easy_recv(connection->link->job.easy, out + size, room - size, &got);
        size += got;
        connection->is_readable = got > 0;
        if (got || result == CURLE_AGAIN) {
            continue;
        }
        if (result == CURLE_OK || is_bare_close(connection->link)) {
            note_end(connection);
        } else {
            connection->stage = CONNECTION_BROKEN;
        }
    }
    return size;
}

size_t connection_read(struct connection *connection, char *out, size_t room) {
    if (!connection->is_readable) {
        return 0;
    }
    return connection->is_tls ? read_tls(connection, out, room) : read_plain(connection, out, room);
}

static ssize_t write_plain(struct connection *connection, struct slice bytes) {
    ssize_t sent = send(connection->socket, bytes.data, bytes.size, MSG_NOSIGNAL);
    if (sent < 0 && errno == ECONNRESET) {
        connection->error = errno;
    }
    return sent < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : sent;
}

/* OpenSSL wants a blocked write repeated from the same address, and the caller's bytes may move. */
static ssize_t write_record(struct connection *connection, struct slice bytes) {
    if (!connection->retry_block) {
        connection->retry_size = bytes.size < TLS_RECORD_BYTES ? bytes.size : TLS_RECORD_BYTES;
        connection->retry_block = malloc(connection->retry_size);
        if (!connection->retry_block) {
            connection->error = ENOMEM;
            connection->stage = CONNECTION_BROKEN;
            return -1;
        }
        memcpy(connection->retry_block, bytes.data, connection->retry_size);
    }
    size_t sent = 0;
    CURLcode result = curl_easy_send(connection->link->job.easy, connection->retry_block,
                                     connection->retry_size, &sent);
    if (result == CURLE_AGAIN || (result == CURLE_OK && sent == 0)) {
        return 0;
    }
    if (result != CURLE_OK && errno == ECONNRESET) {
        connection->error = ECONNRESET;
    }
    free(connection->retry_block);
    connection->retry_block = NULL;
    return result == CURLE_OK ? (ssize_t)sent : -1;
}

static ssize_t write_tls(struct connection *connection, struct slice bytes) {
    size_t size = 0;
    ssize_t sent = 0;
    while (size < bytes.size && (sent = write_record(connection, slice_after(bytes, size))) > 0) {
        size += (size_t)sent;
    }
    return sent < 0 ? -1 : (ssize_t)size;
}

ssize_t connection_write(struct connection *connection, struct slice bytes) {
    return connection->is_tls ? write_tls(connection, bytes) : write_plain(connection, bytes);
}
