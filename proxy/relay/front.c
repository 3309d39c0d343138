#include "proxy/relay/front.h"

#include "proxy/relay/intake.h"
#include "proxy/relay/mhd_workarounds.h"

#include <errno.h>

size_t relay_connections_that_fit(size_t descriptors, size_t used_elsewhere, size_t workers) {
    enum { OF_PROCESS = 32, OF_LOOP = 16, OF_DAEMON = 3, OF_CONNECTION = 2 };
    size_t daemons = descriptors / OF_CONNECTION / CONNECTIONS_PER_DAEMON + 4;
    size_t of_worker = OF_LOOP + MAX_IDLE_CONNECTIONS + daemons * OF_DAEMON;
    size_t reserved = OF_PROCESS + used_elsewhere + OVER_LIMIT_CONNECTIONS + workers * of_worker;
    /* Under a very low limit, serving some and sometimes running out beats serving none. */
    reserved = reserved < descriptors / 2 ? reserved : descriptors / 2;
    return (descriptors - reserved) / OF_CONNECTION;
}

static void on_connection(void *user, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode code) {
    struct front *front = user;
    struct client *client = *context;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        *context = admission_claim(&front->admission, connection);
        return;
    }
    /* libmicrohttpd does not complete a request in which it has found two faults. */
    if (client->owner) {
        intake_detach(exchange_of(client->owner));
    }
    client_close(client);
}

static struct client *client_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

/* Only here is the target still as the client wrote it. */
static void *on_target(void *user, const char *target, struct MHD_Connection *connection) {
    struct front *front = user;
    struct client *client = client_of(connection);
    target = target ? target : "";
    struct exchange *exchange = exchange_new(front->exchanges, client, target);
    mhd_hide_query(target);
    admission_note_begun(client);
    client->added_fields = mhd_trim_fields(connection, &client->head);
    return exchange;
}

static enum MHD_Result on_request(void *user, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *body,
                                  size_t *body_size, void **context) {
    (void)user, (void)path;
    struct exchange *exchange = *context;
    if (!exchange || client_of(connection)->ending == CLIENT_CUT) {
        return MHD_NO;
    }
    if (!exchange_has_begun(exchange)) {
        return intake_head(exchange, method, strcmp(version, MHD_HTTP_VERSION_1_0) == 0);
    }
    struct slice piece = {body, *body_size};
    *body_size = 0;
    return piece.size ? intake_body(exchange, piece) : intake_end(exchange);
}

static void on_completed(void *user, struct MHD_Connection *connection, void **context,
                         enum MHD_RequestTerminationCode code) {
    struct front *front = user;
    if (*context) {
        intake_detach(*context);
        *context = NULL;
    }
    if (code == MHD_REQUEST_TERMINATED_COMPLETED_OK) {
        admission_note_served(&front->admission, client_of(connection));
    }
}

static void after_run(void *user) {
    struct front *front = user;
    admission_after_run(&front->admission);
}

/* One connection a turn: open streams go on in between, and idle workers get their share. */
static void on_listener_ready(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    struct front *front = OWNER_OF(poll, struct front, listener);
    struct relay *relay = front->exchanges->relay;
    union client_address peer;
    socklen_t size = sizeof peer;
    int socket = accept4(relay->listener, &peer.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
        /* Out of descriptors, the listener would stay ready and the loop spin. */
        if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
            uv_poll_stop(poll);
        }
        return;
    }
    size_t others = relay->connections;
    if (others < relay->max_connections + OVER_LIMIT_CONNECTIONS) {
        admission_accept(&front->admission, socket, &peer, others >= relay->max_connections);
        tasks_run(front->exchanges->tasks);
    } else {
        admission_reject(&front->admission, socket);
    }
}

bool front_init(struct front *front, uv_loop_t *loop, struct exchanges *exchanges) {
    struct relay *relay = exchanges->relay;
    *front = (struct front){.exchanges = exchanges};
    front->admission = (struct admission){
        .daemons.tasks = exchanges->tasks,
        .daemons.callbacks = {on_connection, on_target, on_request, on_completed, after_run, front},
        .max_head_bytes = relay->settings->max_head_bytes,
        .sinks = &exchanges->relay->observers.sinks,
    };
    clients_init(&front->admission.clients, exchanges->tasks, relay->settings->client_timeout,
                 &relay->connections);
    if (!admission_init(&front->admission)) {
        return false;
    }
    front->has_listener = uv_poll_init_socket(loop, &front->listener, relay->listener) == 0;
    return front->has_listener &&
           uv_poll_start(&front->listener, UV_READABLE, on_listener_ready) == 0;
}

void front_stop_accepting(struct front *front) {
    if (front->has_listener) {
        front->has_listener = false;
        uv_close((uv_handle_t *)&front->listener, NULL);
    }
}

void front_close(struct front *front) {
    front_stop_accepting(front);
    admission_close(&front->admission);
}

void front_tick(struct front *front, agui_time now) {
    clients_expire(&front->admission.clients, now);
    daemons_stop_empty(&front->admission.daemons);
    if (front->has_listener && !uv_is_active((uv_handle_t *)&front->listener)) {
        uv_poll_start(&front->listener, UV_READABLE, on_listener_ready);
    }
}
