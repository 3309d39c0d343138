#include "proxy/relay/admission.h"

#include "proxy/relay/mhd_workarounds.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Each preview reads the head from its start. One that comes in more pieces goes on unseen, as a
 * pipelined one does, and libmicrohttpd's reading of it stands. */
enum { MAX_PREVIEWS = 256 };

bool admission_init(struct admission *admission) {
    task_list_init(&admission->served);
    admission->preview_space = malloc(head_allowance(admission->max_head_bytes));
    return admission->preview_space != NULL;
}

void admission_close(struct admission *admission) {
    daemons_close(&admission->daemons);
    free(admission->preview_space);
}

void admission_turn_away(struct admission *admission, int socket) {
    static const char answer[] = "HTTP/1.1 503 Service Unavailable\r\n"
                                 "Connection: close\r\n"
                                 "Content-Type: text/plain; charset=utf-8\r\n"
                                 "Content-Length: 33\r\n\r\n"
                                 "agui-proxy: too many connections\n";
    send(socket, answer, sizeof answer - 1, MSG_NOSIGNAL);
    /* Closing over unread bytes would reset the connection, and might take the answer with it. */
    recv(socket, admission->preview_space, head_allowance(admission->max_head_bytes), 0);
    close(socket);
    metrics_count_refusal(admission->shard, REFUSAL_OVERLOAD);
}

struct client *admission_claim(struct admission *admission, struct MHD_Connection *connection) {
    admission->adopted->connection = connection;
    return admission->adopted;
}

static void adopt(struct admission *admission, struct client *client, struct daemon *daemon) {
    client->is_held = false;
    client->daemon = daemon;
    admission->adopted = client;
    const union client_address *address = &client->address;
    socklen_t size = address->any.sa_family == AF_INET ? sizeof address->v4 : sizeof address->v6;
    if (daemon_adopt(daemon, client->socket, &address->any, size)) {
        daemon_run(daemon);
    } else if (!client_is_closed(client)) {
        client_close(client);
    }
}

static void admit_task(struct task *task);

/* Closes the socket on failure. */
static struct client *welcome(struct admission *admission, int socket,
                              const union client_address *address, bool is_over_limit) {
    struct client *client = client_new(&admission->clients, socket, address);
    if (client) {
        client->is_over_limit = is_over_limit;
        client->admit.run = admit_task;
    } else {
        admission_turn_away(admission, socket);
    }
    return client;
}

/* Gives the socket a new client in a daemon with more memory. False if it stays where it is. */
static bool move(struct admission *admission, struct client *client, size_t memory) {
    struct daemon *daemon = daemons_get(&admission->daemons, memory);
    int watcher = uv_backend_fd(client->poll.loop);
    int socket = daemon ? mhd_take_socket(client->socket, watcher) : -1;
    if (socket < 0) {
        return false;
    }
    client_cut(client);
    struct client *moved = welcome(admission, socket, &client->address, client->is_over_limit);
    if (moved) {
        moved->head = client->head;
        adopt(admission, moved, daemon);
    }
    return true;
}

static void let_in(struct admission *admission, struct client *client) {
    size_t memory = mhd_memory_needed(&client->head, admission->max_head_bytes);
    if (!client->daemon) {
        struct daemon *daemon = daemons_get(&admission->daemons, memory);
        if (daemon) {
            adopt(admission, client, daemon);
        } else {
            client_close(client);
            admission_turn_away(admission, client->socket);
        }
        return;
    }
    /* Unless a method comes first, libmicrohttpd may hold the start of a pipelined request. */
    bool may_move = client->head.has_standard_method && !client->has_timed_out;
    if (may_move && memory > daemon_memory(client->daemon) && move(admission, client, memory)) {
        return;
    }
    client_resume(client);
    daemon_run(client->daemon);
}

/* The socket counts as readable only once it holds this many bytes. */
static void await_bytes(const struct client *client, size_t count) {
    setsockopt(client->socket, SOL_SOCKET, SO_RCVLOWAT, &(int){(int)count}, sizeof(int));
}

static void admit(struct admission *admission, struct client *client) {
    size_t room = head_allowance(admission->max_head_bytes);
    ssize_t got = recv(client->socket, admission->preview_space, room, MSG_PEEK);
    if (got < 0 && errno == EAGAIN) {
        return;
    }
    if (got <= 0) {
        client_cut(client);
        return;
    }
    size_t size = (size_t)got;
    bool has_grown = size > client->head.size;
    client->head = head_preview_of((struct slice){admission->preview_space, size});
    bool may_wait = has_grown && size < room && client->previews < MAX_PREVIEWS &&
                    !client->has_left && !client->has_timed_out;
    if (client->head.extent != HEAD_WHOLE && may_wait) {
        client->previews++;
        await_bytes(client, size + 1);
        return;
    }
    if (client->previews) {
        client->previews = 0;
        await_bytes(client, 1);
    }
    let_in(admission, client);
}

static void admit_task(struct task *task) {
    struct client *client = OWNER_OF(task, struct client, admit);
    if (client->is_held) {
        admit(OWNER_OF(client->clients, struct admission, clients), client);
    }
}

void admission_welcome(struct admission *admission, int socket, const union client_address *address,
                       bool is_over_limit) {
    struct client *client = welcome(admission, socket, address, is_over_limit);
    if (client) {
        admit(admission, client); /* the request has often come already */
    }
}

void admission_note_served(struct admission *admission, struct client *client) {
    client->head = (struct head_preview){0};
    task_enlist(&admission->served, &client->admit);
}

void admission_after_run(struct admission *admission) {
    for (struct task *task; (task = task_list_take(&admission->served));) {
        struct client *client = OWNER_OF(task, struct client, admit);
        if (!client->owner && !client->is_cut && !client->has_left) {
            client_hold(client);
        }
    }
}
