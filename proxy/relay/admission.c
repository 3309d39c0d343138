#include "proxy/relay/admission.h"

#include "proxy/relay/mhd_workarounds.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Each preview reads from the start again. Only blank lines before a head can cause this many. */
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

static void send_503(struct admission *admission, int socket) {
    static const char answer[] = "HTTP/1.1 503 Service Unavailable\r\n"
                                 "Connection: close\r\n"
                                 "Content-Type: text/plain; charset=utf-8\r\n"
                                 "Content-Length: 33\r\n\r\n"
                                 "agui-proxy: too many connections\n";
    send(socket, answer, sizeof answer - 1, MSG_NOSIGNAL);
    /* Closing over unread bytes would reset the connection, and might take the answer with it. */
    recv(socket, admission->preview_space, head_allowance(admission->max_head_bytes), 0);
    sinks_refusal(admission->sinks, REFUSAL_OVERLOAD);
}

void admission_reject(struct admission *admission, int socket) {
    send_503(admission, socket);
    close(socket);
}

struct client *admission_claim(struct admission *admission, struct MHD_Connection *connection) {
    admission->adopted->connection = connection;
    return admission->adopted;
}

static void adopt(struct admission *admission, struct client *client, struct daemon *daemon) {
    client->stage = CLIENT_ACTIVE;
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
static struct client *new_client(struct admission *admission, int socket,
                                 const union client_address *address, bool is_over_limit) {
    struct client *client = client_new(&admission->clients, socket, address);
    if (client) {
        client->is_over_limit = is_over_limit;
        client->admit.run = admit_task;
    } else {
        admission_reject(admission, socket);
    }
    return client;
}

/* For a move to a daemon with more memory: gives the socket a new client. NULL on failure. */
static struct client *take_from_daemon(struct admission *admission, struct client *client) {
    int socket = mhd_take_socket(client->socket, uv_backend_fd(client->poll.loop));
    if (socket < 0) {
        send_503(admission, client->socket);
    }
    client_cut(client);
    struct client *taken =
        socket < 0 ? NULL : new_client(admission, socket, &client->address, client->is_over_limit);
    if (taken) {
        taken->head = client->head;
        taken->request_bytes = client->request_bytes;
    }
    return taken;
}

/* An allocation that fails here only leaves pipelined requests without a preview. */
static void keep_pipelined(struct client *client, struct slice bytes) {
    const struct head_preview *head = &client->head;
    byte_queue_clear(&client->pipelined);
    if (head->is_followed) {
        byte_queue_push(&client->pipelined,
                        slice_after(bytes, head->size + (size_t)head->body_size));
    }
}

static void hand_to_daemon(struct admission *admission, struct client *client, struct slice bytes) {
    size_t memory = mhd_memory_needed(&client->head, admission->max_head_bytes);
    if (client->daemon && memory > daemon_memory(client->daemon) && !client->has_timed_out &&
        !client_may_have_read_ahead(client)) {
        client = take_from_daemon(admission, client);
        if (!client) {
            return;
        }
    }
    keep_pipelined(client, bytes);
    if (client->daemon) {
        client_resume(client);
        daemon_run(client->daemon);
        return;
    }
    struct daemon *daemon = daemons_get(&admission->daemons, memory);
    if (daemon) {
        adopt(admission, client, daemon);
    } else {
        send_503(admission, client->socket);
        client_cut(client);
    }
}

/* The socket counts as readable only once it holds this many bytes. */
static void await_bytes(const struct client *client, size_t count) {
    setsockopt(client->socket, SOL_SOCKET, SO_RCVLOWAT, &(int){(int)count}, sizeof(int));
}

/* The first `old_size` bytes have been searched before. */
static bool may_end_head(struct slice bytes, size_t old_size) {
    struct slice fresh = slice_after(bytes, old_size > 2 ? old_size - 2 : 0);
    return memmem(fresh.data, fresh.size, "\n\r\n", 3) || memmem(fresh.data, fresh.size, "\n\n", 2);
}

static void preview_head(struct admission *admission, struct client *client) {
    size_t room = head_allowance(admission->max_head_bytes);
    ssize_t got = recv(client->socket, admission->preview_space, room, MSG_PEEK);
    if (got < 0 && errno == EAGAIN) {
        return;
    }
    if (got <= 0 || client->previews > MAX_PREVIEWS) {
        client_cut(client);
        return;
    }
    struct slice bytes = {admission->preview_space, (size_t)got};
    size_t old_size = client->waiting_bytes;
    /* Readable with nothing new means that tiny packets have filled the socket's buffer. */
    bool may_wait =
        bytes.size > old_size && bytes.size < room && !client->has_left && !client->has_timed_out;
    if (!old_size || !may_wait || may_end_head(bytes, old_size)) {
        client->head = head_preview_of(bytes);
        client->previews++;
    }
    if (client->head.extent != HEAD_WHOLE && may_wait) {
        client->waiting_bytes = bytes.size;
        await_bytes(client, bytes.size + 1);
        return;
    }
    if (old_size) {
        await_bytes(client, 1);
    }
    client->waiting_bytes = client->previews = 0;
    hand_to_daemon(admission, client, bytes);
}

static void admit_task(struct task *task) {
    struct client *client = OWNER_OF(task, struct client, admit);
    if (client_awaits_head(client)) {
        preview_head(OWNER_OF(client->clients, struct admission, clients), client);
    }
}

void admission_accept(struct admission *admission, int socket, const union client_address *address,
                      bool is_over_limit) {
    struct client *client = new_client(admission, socket, address, is_over_limit);
    if (client) {
        preview_head(admission, client); /* the request has often come already */
    }
}

void admission_note_begun(struct client *client) {
    struct head_preview *head = &client->head;
    if (head->extent == HEAD_UNSEEN && byte_queue_size(&client->pipelined)) {
        *head = head_preview_of(byte_queue_peek(&client->pipelined));
        byte_queue_drop(&client->pipelined, head->is_followed
                                                ? head->size + (size_t)head->body_size
                                                : byte_queue_size(&client->pipelined));
    }
}

void admission_note_served(struct admission *admission, struct client *client) {
    client->head = (struct head_preview){0};
    task_enlist(&admission->served, &client->admit);
}

void admission_after_run(struct admission *admission) {
    for (struct task *task; (task = task_list_take(&admission->served));) {
        struct client *client = OWNER_OF(task, struct client, admit);
        if (!client->owner && client->ending < CLIENT_CLOSING && !client->has_left) {
            client_suspend_idle(client);
        }
    }
}
