#include "proxy/relay/client.h"

#include "proxy/relay/mhd_workarounds.h"

#include <arpa/inet.h>
#include <linux/sockios.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

void clients_init(struct clients *clients, struct tasks *tasks, agui_time timeout,
                  atomic_size_t *total) {
    *clients = (struct clients){.tasks = tasks, .timeout = timeout};
    clients->total = total;
    TAILQ_INIT(&clients->awaited);
}

static void cut_at_once(struct client *client) {
    client_cut(client);
    if (!client_is_closed(client)) {
        client_hasten_close(client);
    }
}

void clients_expire(struct clients *clients, agui_time now) {
    for (struct client *first;
         (first = TAILQ_FIRST(&clients->awaited)) && first->deadline <= now;) {
        first->has_timed_out = !first->has_left;
        /* Hands over the part of a head that did arrive, so that the log can name the request. */
        first->admit.run(&first->admit);
        if (!client_is_closed(first)) {
            cut_at_once(first);
        }
    }
}

void clients_cut_idle(struct clients *clients, bool spares_half_heads) {
    for (struct client *client = TAILQ_FIRST(&clients->awaited), *next; client; client = next) {
        next = TAILQ_NEXT(client, entry);
        if (!client->owner && !(spares_half_heads && client->waiting_bytes > strlen("\r\n"))) {
            cut_at_once(client);
        }
    }
}

static void await_head(struct client *client) {
    client->idle_events = UV_READABLE;
    client_watch(client, UV_DISCONNECT);
}

struct client *client_new(struct clients *clients, int socket,
                          const union client_address *address) {
    struct client *client = calloc(1, sizeof *client);
    if (!client || uv_poll_init(tasks_loop(clients->tasks), &client->poll, socket) != 0) {
        free(client);
        return NULL;
    }
    client->socket = socket;
    client->address = *address;
    client->pipelined = byte_queue_empty();
    client->clients = clients;
    clients->count++;
    ++*clients->total;
    client_await_input(client, true);
    await_head(client);
    return client;
}

static void free_client(uv_handle_t *handle) {
    free(OWNER_OF(handle, struct client, poll));
}

void client_close(struct client *client) {
    client_await_input(client, false);
    task_cancel(&client->resume);
    task_cancel(&client->admit);
    byte_queue_clear(&client->pipelined);
    client->clients->count--;
    --*client->clients->total;
    uv_close((uv_handle_t *)&client->poll, free_client);
}

bool client_is_closed(const struct client *client) {
    return uv_is_closing((const uv_handle_t *)&client->poll);
}

void client_await_input(struct client *client, bool is_awaited) {
    struct clients *clients = client->clients;
    if (client->deadline) {
        TAILQ_REMOVE(&clients->awaited, client, entry);
        client->deadline = 0;
    }
    if (!is_awaited || client->ending == CLIENT_CUT) {
        return;
    }
    if (client->has_left) {
        /* libmicrohttpd misses a close that comes along with part of a request. It has until the
         * next tick to answer what did arrive. */
        client->deadline = clock_now();
        TAILQ_INSERT_HEAD(&clients->awaited, client, entry);
    } else {
        client->deadline = clock_now() + clients->timeout;
        TAILQ_INSERT_TAIL(&clients->awaited, client, entry);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    struct client *client = OWNER_OF(poll, struct client, poll);
    struct tasks *tasks = client->clients->tasks;
    if (status < 0 || (events & UV_DISCONNECT)) {
        client->has_left = true;
        client_watch(client, 0);
        client_await_input(client, client->deadline != 0);
    }
    /* Most requests are read before the loop polls again, and then the watch never changes. */
    if ((events & client->idle_events) && !client_awaits_head(client)) {
        client->idle_events = 0;
        client_watch(client, client->watched_events & ~UV_READABLE);
    }
    struct task *task = client_awaits_head(client) ? &client->admit : client->owner;
    if (task) {
        task_soon(tasks, task);
        tasks_run(tasks);
    }
}

void client_watch(struct client *client, int events) {
    events = client->has_left || client->ending == CLIENT_CUT ? 0 : events | client->idle_events;
    if (events != client->watched_events) {
        client->watched_events = events;
        uv_poll_start(&client->poll, events, on_ready);
    }
}

void client_suspend(struct client *client) {
    if (!client_is_suspended(client)) {
        client->stage = CLIENT_SUSPENDED;
        MHD_suspend_connection(client->connection);
    }
}

void client_suspend_idle(struct client *client) {
    if (mhd_suspend_idle(client->connection)) {
        client->stage = CLIENT_IDLE;
        await_head(client);
    }
}

void client_resume(struct client *client) {
    if (client_is_suspended(client)) {
        task_cancel(&client->resume);
        client->stage = CLIENT_ACTIVE;
        MHD_resume_connection(client->connection);
        daemon_schedule(client->daemon);
    }
}

static void run_resume(struct task *task) {
    struct client *client = OWNER_OF(task, struct client, resume);
    client_resume(client);
    daemon_run(client->daemon);
}

void client_resume_low_priority(struct client *client) {
    if (client_is_suspended(client)) {
        client->resume.run = run_resume;
        task_low_priority(client->clients->tasks, &client->resume);
    }
}

void client_cut(struct client *client) {
    if (!client->daemon) {
        client_close(client);
        close(client->socket);
        return;
    }
    client->ending = CLIENT_CUT;
    client_await_input(client, false);
    client_watch(client, 0);
    shutdown(client->socket, SHUT_RDWR);
    client_resume(client);
}

void client_hasten_close(struct client *client) {
    client->ending = client->ending == CLIENT_CUT ? CLIENT_CUT : CLIENT_CLOSING;
    mhd_hasten_close(client->connection);
    daemon_schedule(client->daemon);
}

bool client_may_have_read_ahead(const struct client *client) {
    return mhd_may_have_read_past(client->socket, client->request_bytes);
}

/* Returns whether there was any. */
static bool discard_input(const struct client *client) {
    enum { MAX_READS = 64 };
    char bytes[16 * 1024];
    int reads = 0;
    while (reads < MAX_READS && recv(client->socket, bytes, sizeof bytes, 0) > 0) {
        reads++;
    }
    return reads > 0;
}

bool client_linger(struct client *client) {
    if (discard_input(client) && client->ending == CLIENT_OPEN) {
        client->ending = CLIENT_LINGERING;
        client_await_input(client, true);
    }
    int unacknowledged = 0;
    return client->ending == CLIENT_LINGERING &&
           ioctl(client->socket, SIOCOUTQ, &unacknowledged) == 0 && unacknowledged > 0;
}

struct field_copy {
    struct fields *fields;
    size_t to_skip;
    const char *coding; /* the first, which libmicrohttpd goes by */
};

static enum MHD_Result copy_field(void *user, enum MHD_ValueKind kind, const char *name,
                                  const char *value) {
    (void)kind;
    struct field_copy *copy = user;
    if (!copy->coding && strcasecmp(name, "Transfer-Encoding") == 0) {
        copy->coding = value;
    }
    if (copy->to_skip) {
        copy->to_skip--;
    } else {
        fields_add(copy->fields, slice_of(name), slice_of(value));
    }
    return MHD_YES;
}

const char *client_copy_fields(const struct client *client, struct fields *fields) {
    struct field_copy copy = {.fields = fields, .to_skip = client->added_fields};
    MHD_get_connection_values(client->connection, MHD_HEADER_KIND, copy_field, &copy);
    /* libmicrohttpd would not know a padded coding, and would read the body until a close. */
    struct slice coding = slice_of(copy.coding);
    return slice_trim(coding).size != coding.size ? "Transfer-Encoding ends in white space"
                                                  : client->head.fault;
}

void client_print_address(const struct client *client, char text[INET6_ADDRSTRLEN]) {
    const struct in6_addr *v6 = &client->address.v6.sin6_addr;
    if (client->address.any.sa_family == AF_INET) {
        inet_ntop(AF_INET, &client->address.v4.sin_addr, text, INET6_ADDRSTRLEN);
    } else if (IN6_IS_ADDR_V4MAPPED(v6)) {
        inet_ntop(AF_INET, &v6->s6_addr[12], text, INET6_ADDRSTRLEN);
    } else {
        inet_ntop(AF_INET6, v6, text, INET6_ADDRSTRLEN);
    }
}
