#include "proxy/cmd/mock/server.h"

#include "proxy/cmd/mock/cors.h"
#include "proxy/cmd/mock/playback.h"
#include "proxy/system/clock.h"
#include "proxy/system/terminal.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    MIB = 1024 * 1024,
    MAX_OPEN_REQUESTS = 256,
    MAX_HELD_MIB = 256,
    MAX_CONNECTIONS = 1000, /* above MAX_OPEN_REQUESTS, to have some left for refusing */
    CONNECTION_BYTES = 128 * 1024,
    IDLE_SECONDS = 60,
    MAX_IDLE_SECONDS = 24 * 24 * 3600,
};

struct open_request {
    struct buffer body;
    bool is_one_too_many;
    bool lacks_room; /* beside the other bodies */
    struct playback playback;
};

static void release_body(struct mock_server *server, struct open_request *request) {
    server->held_bytes -= request->body.size;
    buffer_fini(&request->body);
}

/* The rest of a refused body is read and dropped, as many clients listen only once it is sent. */
static void take_upload(struct mock_server *server, struct open_request *request,
                        struct slice bytes) {
    request->lacks_room |= server->held_bytes + bytes.size > (size_t)MAX_HELD_MIB * MIB;
    if (request->lacks_room) {
        release_body(server, request);
    } else if (!request->is_one_too_many && buffer_append(&request->body, bytes)) {
        server->held_bytes += bytes.size;
    }
}

void call_refuse(struct call *call, int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(call->note, sizeof call->note, format, arguments);
    va_end(arguments);
    char line[sizeof call->note + 1];
    snprintf(line, sizeof line, "%s\n", call->note);
    script_with_text(call->script, status, slice_of(line));
}

static void find_script(struct mock_server *server, const struct open_request *request,
                        struct MHD_Connection *connection, struct call *call) {
    if (request->is_one_too_many) {
        call_refuse(call, MHD_HTTP_SERVICE_UNAVAILABLE,
                    "this agent takes up to %d requests at once", MAX_OPEN_REQUESTS);
    } else if (request->body.status == BUFFER_FULL) {
        call_refuse(call, MHD_HTTP_CONTENT_TOO_LARGE, "this agent takes requests of up to %zu MiB",
                    server->max_request_mib);
    } else if (request->lacks_room || request->body.status != BUFFER_OK) {
        call_refuse(call, MHD_HTTP_SERVICE_UNAVAILABLE,
                    "this agent holds up to %d MiB of requests at once", MAX_HELD_MIB);
    } else if (!server->passes_preflights && cors_is_preflight(connection, call->method)) {
        snprintf(call->note, sizeof call->note, "a CORS preflight, allowed");
        script_add(call->script, (struct step){STEP_RESPONSE_HEAD, .status = MHD_HTTP_NO_CONTENT});
        script_end(call->script, 0, AGUI_ENDING_COMPLETE);
    } else {
        server->answer(server->user, call);
    }
    if (call->script->has_failed) {
        call_refuse(call, MHD_HTTP_INTERNAL_SERVER_ERROR, "there is no room for the answer");
    }
}

/* A line is dropped rather than have a full pipe hold up the request, and with it the exit. */
static void print_request(const struct call *call) {
    static const char *const endings[] = {
        [AGUI_ENDING_COMPLETE] = "",
        [AGUI_ENDING_BROKEN] = "; the connection will drop",
        [AGUI_ENDING_ABANDONED] = "; it stays open until the client leaves",
        [AGUI_ENDING_UNREACHABLE] = "; the connection will drop",
    };
    char status[16] = "no response";
    if (script_status(call->script)) {
        snprintf(status, sizeof status, "%d", script_status(call->script));
    }
    char line[CALL_NOTE_BYTES + 256];
    snprintf(line, sizeof line, "%.16s %.160s %s  %s%s", call->method, call->path, status,
             call->note, endings[script_ending(call->script)]);
    flockfile(stdout);
    if (poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, 0) > 0) {
        terminal_print_safe(stdout, line);
        putchar('\n');
        fflush(stdout);
    }
    funlockfile(stdout);
}

static struct open_request *open_request_new(struct mock_server *server) {
    struct open_request *request = malloc(sizeof *request);
    if (request) {
        *request = (struct open_request){
            .body = buffer_with_limit(server->max_request_mib * MIB),
            .is_one_too_many = ++server->open_requests > MAX_OPEN_REQUESTS,
            .playback = {.speed = server->speed, .stop_fd = server->stop_fd},
        };
    }
    return request;
}

static enum MHD_Result on_request(void *user, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **context) {
    (void)version;
    struct mock_server *server = user;
    struct open_request *request = *context;
    if (!request) {
        *context = open_request_new(server);
        return *context ? MHD_YES : MHD_NO;
    }
    if (*upload_size) {
        take_upload(server, request, (struct slice){upload, *upload_size});
        *upload_size = 0;
        return MHD_YES;
    }
    struct call call = {method, path, buffer_slice(&request->body),
                        .script = &request->playback.script};
    find_script(server, request, connection, &call);
    release_body(server, request);
    if (server->prints_requests) {
        print_request(&call);
    }
    return playback_start(&request->playback, connection, method);
}

static void on_completed(void *user, struct MHD_Connection *connection, void **context,
                         enum MHD_RequestTerminationCode code) {
    (void)connection;
    (void)code;
    struct mock_server *server = user;
    struct open_request *request = *context;
    if (request) {
        release_body(server, request);
        script_fini(&request->playback.script);
        free(request);
        server->open_requests--;
    }
}

/* Recorded paths have their escapes too. */
static size_t keep_escapes(void *user, struct MHD_Connection *connection, char *text) {
    (void)user;
    (void)connection;
    return strlen(text);
}

/* libmicrohttpd counts a pause of ours as the client's idling. */
static unsigned idle_seconds(const struct mock_server *server) {
    double pause = server->speed > 0 ? (double)server->longest_script / SECOND / server->speed : 0;
    return (unsigned)fmin(IDLE_SECONDS + pause, MAX_IDLE_SECONDS);
}

const char *mock_server_start(struct mock_server *server, const struct address *address) {
    const char *fault = listener_open(&server->listener, address);
    if (fault) {
        return fault;
    }
    server->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (server->stop_fd < 0) {
        fault = strerror(errno);
        listener_close(&server->listener);
        return fault;
    }
    /* clang-format off */
    server->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
        on_request, server,
        MHD_OPTION_LISTEN_SOCKET, server->listener.socket,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, server,
        MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds(server),
        MHD_OPTION_END);
    /* clang-format on */
    if (!server->daemon) {
        close(server->stop_fd);
        return "libmicrohttpd did not start";
    }
    return NULL;
}

void mock_server_stop(struct mock_server *server) {
    eventfd_write(server->stop_fd, 1);
    MHD_stop_daemon(server->daemon);
    close(server->stop_fd);
}
