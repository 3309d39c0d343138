#include "proxy/record/transcriber.h"

#include "core/base/utf8.h"
#include "core/http/response_head.h"
#include "proxy/system/clock.h"

#include <stdlib.h>

/* Of a request that cannot be a JSON object, the validator reads only the first byte. */
enum { MAX_OPAQUE_BYTES = 64 * 1024 };

/* Credentials go by too many names to list, so this lists what is kept. A browser's request
 * also keeps what the validator uses of it. */
#define KEPT_FIELDS                                                                                \
    "accept,accept-encoding,cache-control,content-encoding,content-length,content-type,server,"    \
    "transfer-encoding,user-agent,via,x-accel-buffering"

const char *capture_result_name(enum capture_result result) {
    static const char *const names[CAPTURE_RESULT_COUNT] = {
        NULL, "whole", "cut", "too_large", "no_memory", "backlog", "write_failed"};
    return names[result];
}

/* Returns CAPTURE_WHOLE, or the limit that leaves no room. */
static enum capture_result charge(struct transcriber *transcriber, size_t bytes) {
    struct transcript_budget *budget = transcriber->budget;
    if (bytes > budget->max_bytes_each - transcriber->charged_bytes) {
        return CAPTURE_TOO_LARGE;
    }
    if (atomic_fetch_add(&budget->used_bytes, bytes) + bytes > budget->max_bytes_in_all) {
        budget->used_bytes -= bytes;
        return CAPTURE_NO_MEMORY;
    }
    transcriber->charged_bytes += bytes;
    return CAPTURE_WHOLE;
}

void transcriber_overdraw(struct transcriber *transcriber, size_t bytes) {
    transcriber->budget->used_bytes += bytes;
    transcriber->charged_bytes += bytes;
}

static void drop_steps(struct transcriber *transcriber) {
    transcript_clear(&transcriber->capture.transcript);
    transcriber->budget->used_bytes -= transcriber->charged_bytes;
    transcriber->charged_bytes = 0;
}

/* Only the response's body may be cut. Without any other step, an exchange would replay into other
 * findings. */
static void require(struct transcriber *transcriber, enum capture_result result) {
    if (result != CAPTURE_WHOLE) {
        transcriber->result = result;
        drop_steps(transcriber);
    }
}

static enum capture_result keep(struct transcriber *transcriber, struct step step) {
    bool has_time = step.kind != STEP_REQUEST_HEAD && step.kind != STEP_REQUEST_BODY;
    step.time = has_time ? step.time - transcriber->started_at : 0;
    step.proxy_delay = has_time ? transcriber->proxy_delay : 0;
    transcriber->proxy_delay -= step.proxy_delay;
    /* The two ends were paid for at the start, so that a full transcript can still have them. */
    bool is_end = step.kind == STEP_REQUEST_END || step.kind == STEP_END;
    enum capture_result result = charge(transcriber, is_end ? 0 : transcript_bytes_for(&step));
    if (result != CAPTURE_WHOLE) {
        return result;
    }
    return transcript_add(&transcriber->capture.transcript, &step) ? result : CAPTURE_NO_MEMORY;
}

struct transcriber *transcriber_new(struct transcript_budget *budget, agui_time started_at) {
    struct transcriber *transcriber = malloc(sizeof *transcriber);
    if (transcriber) {
        *transcriber = (struct transcriber){.result = CAPTURE_WHOLE,
                                            .started_unix_ms = clock_unix_ms(),
                                            .budget = budget,
                                            .started_at = started_at};
        size_t end_bytes = transcript_bytes_for(&(struct step){.kind = STEP_END});
        require(transcriber, charge(transcriber, sizeof *transcriber + 2 * end_bytes));
    }
    return transcriber;
}

void transcriber_free(struct transcriber *transcriber) {
    if (transcriber) {
        drop_steps(transcriber);
        free(transcriber->settings);
        free(transcriber);
    }
}

static void keep_head(struct transcriber *transcriber, struct step head) {
    struct fields all = fields_in(head.bytes);
    struct fields kept = fields_with_limit(SIZE_MAX);
    for (struct field field = {0}; fields_next(&all, &field);) {
        agui_header_use use = http_list_has(KEPT_FIELDS, field.name) ? AGUI_HEADER_VALUE
                              : transcriber->has_origin ? agui_header_use_of(field.name)
                                                        : AGUI_HEADER_UNUSED;
        if (use != AGUI_HEADER_UNUSED) {
            fields_add(&kept, slice_of(field.name),
                       use == AGUI_HEADER_VALUE ? slice_of(field.value) : SLICE(""));
        }
    }
    head.bytes = buffer_slice(&kept.bytes);
    require(transcriber, kept.bytes.status ? CAPTURE_NO_MEMORY : keep(transcriber, head));
    fields_fini(&kept);
}

static void keep_request_head(struct transcriber *transcriber, struct step head) {
    struct fields fields = fields_in(head.bytes);
    if (fields_get(&fields, "Content-Encoding")) {
        transcriber->request_body = BODY_ENCODED;
    }
    transcriber->has_origin = fields_get(&fields, "Origin") != NULL;
    char *path = strndup(head.target, strcspn(head.target, "?"));
    head.target = path;
    if (path) {
        keep_head(transcriber, head);
    } else {
        require(transcriber, CAPTURE_NO_MEMORY);
    }
    free(path);
}

static bool may_begin_json_object(char first) {
    return first == '{' || first == UTF8_BOM[0] || is_blank(first);
}

static void keep_request_body(struct transcriber *transcriber, struct step step) {
    if (transcriber->request_bytes == 0 && step.bytes.size &&
        transcriber->request_body != BODY_ENCODED && !may_begin_json_object(step.bytes.data[0])) {
        transcriber->request_body = BODY_OPAQUE;
    }
    size_t opaque_room = MAX_OPAQUE_BYTES - transcriber->request_bytes;
    if (transcriber->request_body == BODY_OPAQUE && step.bytes.size > opaque_room) {
        step.bytes.size = opaque_room;
        transcriber->capture.request_is_cut = true;
    }
    if (step.bytes.size) {
        transcriber->request_bytes += step.bytes.size;
        require(transcriber, keep(transcriber, step));
    }
}

void transcriber_add(struct transcriber *transcriber, struct step step) {
    bool *is_cut = &transcriber->capture.response_is_cut;
    if (step.kind == STEP_RESPONSE_HEAD) {
        transcriber->status = step.status;
    }
    if (transcriber->result != CAPTURE_WHOLE) {
        return;
    }
    switch (step.kind) {
    case STEP_REQUEST_HEAD:
        keep_request_head(transcriber, step);
        break;
    case STEP_REQUEST_BODY:
        keep_request_body(transcriber, step);
        break;
    case STEP_REQUEST_END:
        /* A gap after an early head may have been the request's. */
        require(transcriber, *is_cut ? CAPTURE_WHOLE : keep(transcriber, step));
        break;
    case STEP_RESPONSE_HEAD:
        keep_head(transcriber, step);
        break;
    case STEP_RESPONSE_BODY:
    case STEP_TICK:
        *is_cut = *is_cut || keep(transcriber, step) != CAPTURE_WHOLE;
        break;
    case STEP_GAP:
        *is_cut = true;
        require(transcriber, transcriber->status ? CAPTURE_WHOLE : CAPTURE_FELL_BEHIND);
        break;
    case STEP_END:
        require(transcriber, keep(transcriber, step));
        break;
    }
}

bool transcriber_may_be_wanted(const struct transcriber *transcriber, const agui_summary *summary) {
    if (!transcriber->status || summary->validated || summary->errors || summary->warnings ||
        summary->symptoms || summary->asks_for_run || strcmp(summary->reason, "no_response") == 0) {
        return true;
    }
    /* The body of an error is judged too, if it answers a run request. */
    return transcriber->status >= STATUS_FIRST_ERROR && transcriber->request_body != BODY_OPAQUE &&
           (transcriber->request_bytes || transcriber->result != CAPTURE_WHOLE);
}
