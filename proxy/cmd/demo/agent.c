#include "proxy/cmd/demo/agent.h"

#include "proxy/cmd/demo/playback.h"

#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_BODY_BYTES = 1024 * 1024,
    MAX_CONNECTIONS = 256,
    IDLE_SECONDS = 60,
    READ_BLOCK_BYTES = 4096,
    LINE_BYTES = 128,
};

/* Each call has a thread to itself, so it may block. */
struct call {
    struct buffer request;
    struct buffer response;
    size_t response_sent;
    struct playback playback;
};

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status,
                               const char *content_type, struct MHD_Response *response) {
    if (!response) {
        return MHD_NO;
    }
    enum MHD_Result result = MHD_add_response_header(response, "Content-Type", content_type);
    if (result == MHD_YES) {
        result = MHD_queue_response(connection, status, response);
    }
    MHD_destroy_response(response);
    return result;
}

static struct MHD_Response *response_of(struct slice body) {
    return MHD_create_response_from_buffer(body.size, (void *)body.data, MHD_RESPMEM_MUST_COPY);
}

static enum MHD_Result respond_with_text(struct MHD_Connection *connection, unsigned status,
                                         struct slice text) {
    return respond(connection, status, "text/plain", response_of(text));
}

static struct slice list_runs(struct buffer *out) {
    buffer_append(out, SLICE("POST a RunAgentInput to one of these paths:\n"));
    for (size_t i = 0; i < DEMO_RUN_COUNT; i++) {
        char line[LINE_BYTES];
        snprintf(line, sizeof line, "  %-21s %s\n", DEMO_RUNS[i].path, DEMO_RUNS[i].story);
        buffer_append(out, slice_of(line));
    }
    return buffer_slice(out);
}

static ssize_t read_stream(void *context, uint64_t position, char *out, size_t room) {
    (void)position;
    struct call *call = context;
    if (call->response_sent == call->response.size) {
        enum playback_result result = playback_next(&call->playback, &call->response);
        if (result != PLAYBACK_FRAME) {
            return result == PLAYBACK_END ? MHD_CONTENT_READER_END_OF_STREAM
                                          : MHD_CONTENT_READER_END_WITH_ERROR;
        }
    }
    struct slice unsent = slice_after(buffer_slice(&call->response), call->response_sent);
    size_t count = unsent.size < room ? unsent.size : room;
    memcpy(out, unsent.data, count);
    call->response_sent += count;
    return (ssize_t)count;
}

static struct MHD_Response *play(struct call *call) {
    if (call->playback.run->delivery != DEMO_BUFFERED) {
        return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, READ_BLOCK_BYTES, read_stream,
                                                 call, NULL);
    }
    enum playback_result result = PLAYBACK_FRAME;
    while (result == PLAYBACK_FRAME) {
        result = playback_next(&call->playback, &call->response);
    }
    return result == PLAYBACK_END ? response_of(buffer_slice(&call->response)) : NULL;
}

static const struct demo_run *find_run(const char *path) {
    for (size_t i = 0; i < DEMO_RUN_COUNT; i++) {
        if (strcmp(path, DEMO_RUNS[i].path) == 0) {
            return &DEMO_RUNS[i];
        }
    }
    return NULL;
}

static enum MHD_Result answer(struct call *call, struct MHD_Connection *connection,
                              const char *path) {
    call->playback.run = find_run(path);
    if (!call->playback.run) {
        unsigned status = strcmp(path, "/") == 0 ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND;
        return respond_with_text(connection, status, list_runs(&call->response));
    }
    if (call->request.status != BUFFER_OK) {
        return respond_with_text(connection, MHD_HTTP_CONTENT_TOO_LARGE,
                                 SLICE("The demo's agent takes requests of up to 1 MiB.\n"));
    }
    struct slice body = buffer_slice(&call->request);
    json_t *input = json_loadb(body.data, body.size, 0, NULL);
    call->playback.input = input;
    if (!json_is_string(json_object_get(input, "threadId")) ||
        !json_is_string(json_object_get(input, "runId"))) {
        return respond_with_text(connection, MHD_HTTP_BAD_REQUEST,
                                 SLICE("POST a JSON object with a threadId and a runId.\n"));
    }
    return respond(connection, MHD_HTTP_OK, "text/event-stream", play(call));
}

static struct call *call_new(const struct demo_agent *agent) {
    struct call *call = malloc(sizeof *call);
    if (call) {
        *call = (struct call){
            .request = buffer_with_limit(MAX_BODY_BYTES),
            .response = buffer_with_limit(3 * MAX_BODY_BYTES), /* it echoes the ids twice */
            .playback = {.stop_fd = agent->stop_fd},
        };
    }
    return call;
}

static enum MHD_Result on_request(void *agent, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **context) {
    (void)method;
    (void)version;
    struct call *call = *context;
    if (!call) {
        *context = call_new(agent);
        return *context ? MHD_YES : MHD_NO;
    }
    if (*upload_size) {
        buffer_append(&call->request, (struct slice){upload, *upload_size});
        *upload_size = 0;
        return MHD_YES;
    }
    return answer(call, connection, path);
}

static void on_completed(void *agent, struct MHD_Connection *connection, void **context,
                         enum MHD_RequestTerminationCode code) {
    (void)agent;
    (void)connection;
    (void)code;
    struct call *call = *context;
    if (call) {
        json_decref(call->playback.input);
        buffer_fini(&call->request);
        buffer_fini(&call->response);
        free(call);
    }
}

const char *demo_agent_start(struct demo_agent *agent, const struct address *address) {
    const char *fault = listener_open(&agent->listener, address);
    if (fault) {
        return fault;
    }
    /* clang-format off */
    agent->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION, 0, NULL, NULL,
        on_request, agent,
        MHD_OPTION_LISTEN_SOCKET, agent->listener.socket,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, agent,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_END);
    /* clang-format on */
    return agent->daemon ? NULL : "libmicrohttpd did not start";
}

void demo_agent_stop(struct demo_agent *agent) {
    MHD_stop_daemon(agent->daemon);
}
