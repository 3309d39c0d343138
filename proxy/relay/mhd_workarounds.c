#include "proxy/relay/mhd_workarounds.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <unistd.h>

/* It reads into one half of a connection's memory. The other takes a copy of the cookies, and a
 * record for each header and cookie. It adds a status line, Date and framing to a response. */
enum { RECORD_BYTES = 64, ADDED_BYTES = 512 };

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

/* Half of the memory becomes resident with the response, so a body gets only so much as keeps the
 * number of its reads low. */
static size_t upload_space(int64_t body_size) {
    enum { MOST = 16 * 1024, READS = 8 };
    if (body_size < 0) {
        return MOST / 2;
    }
    return body_size / READS < MOST ? (size_t)body_size / READS : MOST;
}

size_t mhd_memory_needed(const struct head_preview *head, size_t max_head_bytes) {
    if (head->extent != HEAD_WHOLE || head_is_too_large(head, max_head_bytes)) {
        return head_allowance(max_head_bytes);
    }
    size_t beside = head->cookie_bytes + head->items * RECORD_BYTES + ADDED_BYTES;
    /* Only it can write a 101, and it reads a pipelined request without our having a look. */
    if (head->offers_upgrade || head->is_followed) {
        beside += head_allowance(max_head_bytes) / 2;
    }
    return 2 * larger(larger(head->size, upload_space(head->body_size)), beside);
}

size_t mhd_head_room(struct MHD_Connection *connection, size_t memory,
                     const struct head_preview *head) {
    size_t head_size =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;
    bool may_be_followed = head->extent != HEAD_WHOLE || head->is_followed || head->body_size < 0;
    size_t cookie_bytes = head->extent == HEAD_WHOLE ? head->cookie_bytes : head_size;
    int records =
        MHD_get_connection_values(connection, MHD_HEADER_KIND | MHD_COOKIE_KIND, NULL, NULL);
    size_t used = (may_be_followed ? larger(head_size, memory / 2) : head_size) + cookie_bytes +
                  (size_t)records * RECORD_BYTES + ADDED_BYTES;
    return used < memory ? memory - used : 0;
}

/* It parses the query next, in this very buffer, and never answers if the arguments overflow its
 * memory. Nothing here reads them. */
void mhd_hide_query(const char *target) {
    char *mark = strchr(target, '?');
    if (mark) {
        mark[1] = '\0';
    }
}

/* Before 1.0 it keeps the white space after a value, and then knows neither the length nor the
 * coding. But it goes by the first header of a name. */
bool mhd_trim_framing(struct MHD_Connection *connection, const struct head_preview *head) {
    return head->padded_name && MHD_get_version()[0] == '0' &&
           MHD_set_connection_value(connection, MHD_HEADER_KIND, head->padded_name,
                                    head->padded_value) == MHD_YES;
}

/* The manual allows it only in a handler or a reader, for the sake of threads. A daemon of ours has
 * none, and is not running now. */
bool mhd_suspend_idle(struct MHD_Connection *connection) {
    bool is_idle = !MHD_get_connection_info(connection, MHD_CONNECTION_INFO_HTTP_STATUS);
    if (is_idle) {
        MHD_suspend_connection(connection);
    }
    return is_idle;
}

int mhd_take_socket(int socket_number, int watcher) {
    int copy = fcntl(socket_number, F_DUPFD_CLOEXEC, 0);
    int dead = copy < 0 ? -1 : socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (dead >= 0) {
        /* epoll would watch it under the old number for as long as the copy lives. */
        epoll_ctl(watcher, EPOLL_CTL_DEL, socket_number, NULL);
        dup3(dead, socket_number, O_CLOEXEC);
        close(dead);
        return copy;
    }
    if (copy >= 0) {
        close(copy);
    }
    return -1;
}

ssize_t mhd_send_past(int socket, struct slice bytes) {
    return send(socket, bytes.data, bytes.size, MSG_NOSIGNAL);
}

/* When a reader ends a connection, it keeps the descriptor until a later run finds all older
 * connections gone. But it visits a connection that has a timeout of its own on every run. */
void mhd_hasten_close(struct MHD_Connection *connection) {
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 1U);
}
