#include "proxy/sinks/captures/recording.h"

#include "core/base/utf8.h"
#include "proxy/system/clock.h"

#include <stdlib.h>

enum { MAX_OPAQUE_BYTES = 64 * 1024, HTTP_FIRST_ERROR = 400 };

/* Credentials go by too many names to list, so this lists what is kept. */
#define KEPT_FIELDS                                                                                \
    "accept,accept-encoding,cache-control,content-encoding,content-length,content-type,server,"    \
    "transfer-encoding,user-agent,via,x-accel-buffering"

/* Returns CAPTURE_WHOLE, or the limit that leaves no room. */
static enum capture_result charge(struct recording *recording, size_t bytes) {
    struct recording_budget *budget = recording->budget;
    if (bytes > budget->max_bytes_each - recording->charged_bytes) {
        return CAPTURE_TOO_LARGE;
    }
    if (atomic_fetch_add(&budget->used_bytes, bytes) + bytes > budget->max_bytes_in_all) {
        budget->used_bytes -= bytes;
        return CAPTURE_NO_MEMORY;
    }
    recording->charged_bytes += bytes;
    return CAPTURE_WHOLE;
}

static void message_fini(struct recorded_message *message) {
    for (struct piece *next, *piece = STAILQ_FIRST(&message->pieces); piece; piece = next) {
        next = STAILQ_NEXT(piece, link);
        free(piece);
    }
    STAILQ_INIT(&message->pieces);
    fields_fini(&message->fields);
}

static void drop_content(struct recording *recording) {
    message_fini(&recording->request);
    message_fini(&recording->response);
    free(recording->method);
    free(recording->path);
    recording->method = recording->path = NULL;
    recording->budget->used_bytes -= recording->charged_bytes;
    recording->charged_bytes = 0;
}

/* Without its heads and its request, an exchange would replay into other findings. */
static void require(struct recording *recording, enum capture_result result) {
    if (result != CAPTURE_WHOLE) {
        recording->result = result;
        drop_content(recording);
    }
}

static enum capture_result keep_fields(struct recording *recording, struct fields *kept,
                                       const struct fields *fields) {
    *kept = fields_with_limit(SIZE_MAX);
    for (struct field field = {0}; fields_next(fields, &field);) {
        if (http_list_has(KEPT_FIELDS, field.name)) {
            fields_add(kept, slice_of(field.name), slice_of(field.value));
        }
    }
    return kept->bytes.status == BUFFER_OK ? charge(recording, kept->bytes.capacity)
                                           : CAPTURE_NO_MEMORY;
}

static struct stamp take_stamp(struct recording *recording, agui_time now) {
    struct stamp stamp = {now - recording->started_at, recording->unstamped_proxy_delay};
    recording->unstamped_proxy_delay = 0;
    return stamp;
}

static enum capture_result keep_piece(struct recording *recording, struct recorded_message *message,
                                      struct slice bytes, struct stamp stamp) {
    size_t size = sizeof(struct piece) + bytes.size;
    enum capture_result result = charge(recording, size);
    if (result != CAPTURE_WHOLE) {
        return result;
    }
    struct piece *piece = malloc(size);
    if (!piece) {
        return CAPTURE_NO_MEMORY;
    }
    piece->stamp = stamp;
    piece->size = bytes.size;
    memcpy(piece->bytes, bytes.data, bytes.size);
    STAILQ_INSERT_TAIL(&message->pieces, piece, link);
    message->body_bytes += bytes.size;
    return CAPTURE_WHOLE;
}

static bool is_running(const struct recording *recording) {
    return recording->result == CAPTURE_WHOLE && !recording->has_ended;
}

struct recording *recording_new(struct recording_budget *budget, const char *method,
                                const char *target, const struct fields *fields, agui_time now) {
    struct recording *recording = malloc(sizeof *recording);
    if (!recording) {
        return NULL;
    }
    *recording = (struct recording){
        .budget = budget,
        .started_unix_ms = clock_unix_ms(),
        .started_at = now,
        .method = strdup(method),
        .path = strndup(target, strcspn(target, "?")),
    };
    STAILQ_INIT(&recording->request.pieces);
    STAILQ_INIT(&recording->response.pieces);
    require(recording, recording->method && recording->path
                           ? charge(recording, sizeof *recording + strlen(method) + strlen(target))
                           : CAPTURE_NO_MEMORY);
    if (is_running(recording)) {
        require(recording, keep_fields(recording, &recording->request.fields, fields));
    }
    return recording;
}

void recording_free(struct recording *recording) {
    if (recording) {
        drop_content(recording);
        free(recording);
    }
}

static bool may_begin_json_object(const struct recorded_message *request, char first) {
    return first == '{' || first == UTF8_BOM[0] || is_blank(first) ||
           fields_get(&request->fields, "Content-Encoding");
}

void recording_request_body(struct recording *recording, struct slice bytes) {
    struct recorded_message *request = &recording->request;
    if (!is_running(recording) || !bytes.size) {
        return;
    }
    if (request->body_bytes == 0) {
        recording->request_is_opaque = !may_begin_json_object(request, bytes.data[0]);
    }
    if (recording->request_is_opaque && bytes.size > MAX_OPAQUE_BYTES - request->body_bytes) {
        bytes.size = MAX_OPAQUE_BYTES - request->body_bytes;
        request->is_cut = true;
    }
    if (bytes.size) {
        require(recording, keep_piece(recording, request, bytes, (struct stamp){0}));
    }
}

void recording_request_end(struct recording *recording, agui_time now) {
    /* A gap after an early head may have been the request's. */
    if (!recording->response.is_cut) {
        recording->request.has_stamp = true;
        recording->request.stamp = take_stamp(recording, now);
    }
}

void recording_response_head(struct recording *recording, int status, const struct fields *fields,
                             bool has_content_length, agui_time now) {
    recording->status = status;
    if (is_running(recording)) {
        recording->has_content_length = has_content_length;
        recording->began_early = !recording->request.has_stamp;
        recording->response.has_stamp = true;
        recording->response.stamp = take_stamp(recording, now);
        require(recording, keep_fields(recording, &recording->response.fields, fields));
    }
}

void recording_feed(struct recording *recording, struct slice bytes, agui_time now) {
    struct recorded_message *response = &recording->response;
    if (is_running(recording) && !response->is_cut) {
        response->is_cut =
            keep_piece(recording, response, bytes, take_stamp(recording, now)) != CAPTURE_WHOLE;
    }
}

void recording_proxy_delay(struct recording *recording, agui_time duration) {
    recording->unstamped_proxy_delay += duration;
}

void recording_note_gap(struct recording *recording) {
    if (is_running(recording) && recording->response.has_stamp) {
        recording->response.is_cut = true;
    } else if (is_running(recording)) {
        require(recording, CAPTURE_BACKLOG);
    }
}

void recording_finish(struct recording *recording, agui_ending ending, agui_time now) {
    if (is_running(recording)) {
        recording->has_ended = true;
        recording->ending = ending;
        recording->ended = take_stamp(recording, now);
    }
}

bool recording_may_be_wanted(const struct recording *recording, const agui_summary *summary) {
    if (summary->validated || summary->errors || summary->warnings ||
        strcmp(summary->reason, "no_response") == 0) {
        return true;
    }
    /* The body of an error is judged too, if it answers a run request. */
    return recording->status >= HTTP_FIRST_ERROR && !recording->request_is_opaque &&
           (recording->request.body_bytes || recording->result != CAPTURE_WHOLE);
}
