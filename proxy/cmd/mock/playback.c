#include "proxy/cmd/mock/playback.h"

#include "proxy/cmd/mock/cors.h"
#include "proxy/system/clock.h"

#include <errno.h>
#include <math.h>
#include <poll.h>

enum { BLOCK_BYTES = 32 * 1024, LONGEST_POLL_MS = 60 * 1000 };

/* False if the client left first, or the server stops. */
static bool wait_for_step(const struct playback *playback) {
    const struct step *step = &playback->walk.step;
    double due = playback->speed > 0 ? (double)step->time / playback->speed : 0;
    /* What the agent went on to do is not known, so this client too has to leave. */
    if (step->kind == STEP_END && step->ending == AGUI_ENDING_ABANDONED) {
        due = INFINITY;
    }
    struct pollfd watched[] = {{.fd = playback->stop_fd, .events = POLLIN},
                               {.fd = playback->socket, .events = POLLRDHUP}};
    for (;;) {
        double left_ms = (due - (double)(clock_now() - playback->started_at)) / MILLISECOND;
        if (left_ms <= 0) {
            return true;
        }
        int ready = poll(watched, COUNT_OF(watched), (int)fmin(ceil(left_ms), LONGEST_POLL_MS));
        if (ready > 0 || (ready < 0 && errno != EINTR)) {
            return false;
        }
    }
}

static bool take_step(struct playback *playback) {
    return step_walk_next(&playback->walk) && wait_for_step(playback);
}

static ssize_t read_body(void *user, uint64_t position, char *out, size_t room) {
    (void)position;
    struct playback *playback = user;
    const struct step *step = &playback->walk.step;
    while (!playback->unsent.size) {
        if (!take_step(playback)) {
            return MHD_CONTENT_READER_END_WITH_ERROR;
        }
        if (step->kind == STEP_END) {
            return step->ending == AGUI_ENDING_COMPLETE ? MHD_CONTENT_READER_END_OF_STREAM
                                                        : MHD_CONTENT_READER_END_WITH_ERROR;
        }
        playback->unsent = step->bytes;
    }
    struct slice piece = slice_up_to(playback->unsent, room);
    memcpy(out, piece.data, piece.size);
    playback->unsent = slice_after(playback->unsent, piece.size);
    return (ssize_t)piece.size;
}

/* Where there can be no body, libmicrohttpd 0.9.75 would still end one of unknown size. */
static uint64_t declared_size(const struct playback *playback, const char *method) {
    const struct step *head = &playback->walk.step;
    if (head->status == MHD_HTTP_NO_CONTENT || head->status == MHD_HTTP_NOT_MODIFIED) {
        return 0;
    }
    if (!head->has_content_length && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0) {
        return MHD_SIZE_UNKNOWN;
    }
    uint64_t size = 0;
    for (struct step_walk walk = playback->walk; step_walk_next(&walk);) {
        size += walk.step.bytes.size;
    }
    /* Only a missing byte tells the client that such a body broke off. */
    return size + (script_ending(&playback->script) != AGUI_ENDING_COMPLETE);
}

/* The others are about the recorded connection, server or user. */
static bool is_played(struct field field, bool keeps_cors) {
    static const char *const names[] = {"Cache-Control", "Content-Encoding", "Content-Type",
                                        "Retry-After",   "WWW-Authenticate", "X-Accel-Buffering"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (field_is(field, names[i])) {
            return true;
        }
    }
    return keeps_cors && cors_has_header(field.name);
}

enum MHD_Result playback_start(struct playback *playback, struct MHD_Connection *connection,
                               const char *method) {
    const struct script *script = &playback->script;
    const struct step *head = &playback->walk.step;
    playback->socket =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    playback->started_at = clock_now();
    playback->walk.next = script->steps.first;
    if (script->has_failed || !take_step(playback) || head->kind != STEP_RESPONSE_HEAD) {
        return MHD_NO; /* closes the connection */
    }
    struct MHD_Response *response = MHD_create_response_from_callback(
        declared_size(playback, method), BLOCK_BYTES, read_body, playback, NULL);
    if (!response) {
        return MHD_NO;
    }
    struct fields fields = fields_in(head->bytes);
    for (struct field field = {0}; fields_next(&fields, &field);) {
        if (is_played(field, script->keeps_cors)) {
            /* It refuses a value that is empty or has a line break, which is then left out. */
            MHD_add_response_header(response, field.name, field.value);
        }
    }
    if (!script->keeps_cors) {
        cors_allow(connection, method, response);
    }
    enum MHD_Result result = MHD_queue_response(connection, (unsigned)head->status, response);
    MHD_destroy_response(response);
    return result;
}
