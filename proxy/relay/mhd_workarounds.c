#include "proxy/relay/mhd_workarounds.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* libmicrohttpd reads into one half of a connection's memory. The other takes a copy of the
 * cookies, and a record for each header and cookie. It adds a status line, Date and framing to a
 * response. */
enum { RECORD_BYTES = 64, ADDED_BYTES = 512 };

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

/* Half of the memory becomes resident with the response, so a body gets only so much as keeps the
 * number of its reads low. */
static size_t upload_space(int64_t body_size) {
    enum { MOST = 16 * 1024, READS = 8 };
    return body_size >= 0 && body_size / READS < MOST ? (size_t)body_size / READS : MOST;
}

size_t mhd_memory_needed(const struct head_preview *head, size_t max_head_bytes) {
    if (head->extent != HEAD_WHOLE || head_is_too_large(head, max_head_bytes)) {
        return head_allowance(max_head_bytes);
    }
    size_t beside = head->cookie_bytes + head->items * RECORD_BYTES + ADDED_BYTES;
    /* Leaves room for a full head where the connection cannot change daemons: for a 101,
     * which only libmicrohttpd can write, a pipelined request, or any after a chunked one. */
    if (head->offers_upgrade || head->is_followed || head->body_size < 0) {
        beside += head_allowance(max_head_bytes) / 2;
    } else if (head->lacks_body) {
        beside += max_head_bytes / 2; /* a pipelined request may yet come with the body */
    }
    return 2 * larger(larger(head->size, upload_space(head->body_size)), beside);
}

size_t mhd_head_size(struct MHD_Connection *connection) {
    const union MHD_ConnectionInfo *head =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE);
    return head ? head->header_size : 0;
}

static enum MHD_Result count_field(void *user, enum MHD_ValueKind kind, const char *name,
                                   const char *value) {
    bool is_copied = kind == MHD_HEADER_KIND && strcasecmp(name, "Cookie") == 0;
    size_t copy = is_copied ? slice_of(value).size : 0;
    size_t trailer = kind == MHD_FOOTER_KIND ? strlen(name) + slice_of(value).size : 0;
    *(size_t *)user += RECORD_BYTES + copy + trailer;
    return MHD_YES;
}

size_t mhd_head_room(struct MHD_Connection *connection, size_t memory, bool may_have_read_ahead) {
    size_t used =
        larger(mhd_head_size(connection), may_have_read_ahead ? memory / 2 : 0) + ADDED_BYTES;
    MHD_get_connection_values(connection, MHD_HEADER_KIND | MHD_COOKIE_KIND | MHD_FOOTER_KIND,
                              count_field, &used);
    return used < memory ? memory - used : 0;
}

bool mhd_may_have_read_past(int socket, uint64_t count) {
    enum { TRIES = 8 }; /* bytes that arrive between the two calls look as if they were read */
    for (int try = 0; try < TRIES; try++) {
        int waiting = 0;
        struct tcp_info tcp = {0};
        ioctl(socket, SIOCINQ, &waiting);
        getsockopt(socket, IPPROTO_TCP, TCP_INFO, &tcp, &(socklen_t){sizeof tcp});
        if (tcp.tcpi_bytes_received <= count + (uint64_t)waiting) {
            return false;
        }
    }
    return true;
}

/* libmicrohttpd parses the query next, in this very buffer, and never answers if the arguments
 * overflow its memory. Nothing here reads them. */
void mhd_hide_query(const char *target) {
    char *mark = strchr(target, '?');
    if (mark) {
        mark[1] = '\0';
    }
}

/* Before 1.0, libmicrohttpd keeps the white space after a value, and then does not know the value.
 * It goes by the first header of a name, so a trimmed copy is added in front. */
size_t mhd_trim_fields(struct MHD_Connection *connection, const struct head_preview *head) {
    size_t added = 0;
    for (size_t i = 0; i < head->padded_count && MHD_get_version()[0] == '0'; i++) {
        added += MHD_set_connection_value(connection, MHD_HEADER_KIND, head->padded[i].name,
                                          head->padded[i].value) == MHD_YES;
    }
    return added;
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

ssize_t mhd_send_directly(int socket, struct slice bytes) {
    return send(socket, bytes.data, bytes.size, MSG_NOSIGNAL);
}

/* When a reader ends a connection, libmicrohttpd keeps the descriptor until a later run finds all
 * older connections gone. But it visits a connection that has a timeout of its own on every run. */
void mhd_hasten_close(struct MHD_Connection *connection) {
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 1U);
}
