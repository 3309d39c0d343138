#include "proxy/record/record.h"

#include "proxy/record/labels.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_ID_BYTES = 200, MAX_METHOD_BYTES = 32, MAX_PATH_BYTES = 1024, MAX_ERROR_BYTES = 400 };

struct record *record_new(struct records *records) {
    struct record *record = calloc(1, sizeof *record + records->memo_bytes);
    if (record) {
        record->records = records;
        record->holders = 1;
        record->timeline.steady_type = BAND_NO_TYPE;
        record->state.route = OTHER_ROUTE;
        record->state.summary.reason = "no_response";
        record->request_id = record->method = record->path = "-";
    }
    return record;
}

void record_hold(struct record *record) {
    record->holders++;
}

void record_release(struct record *record) {
    if (--record->holders) {
        return;
    }
    struct record_state *state = &record->state;
    for (const struct kept_finding *older, *kept = state->findings; kept; kept = older) {
        older = kept->older;
        free((void *)kept);
    }
    for (const struct note *older, *note = state->notes; note; note = older) {
        older = note->older;
        free((void *)note);
    }
    free((char *)state->summary.thread_id);
    free((char *)state->summary.run_id);
    free(state->capture);
    free(record->timeline.bands);
    free(record->error);
    free(record->names);
    free((void *)record->trace);
    free(record);
}

size_t record_bytes(const struct record *record) {
    const struct record_state *state = &record->state;
    const char *texts[] = {
        record->request_id,    record->method, record->path,  state->summary.thread_id,
        state->summary.run_id, record->error,  state->capture};
    size_t bytes = sizeof *record + record->records->memo_bytes + record->detail_bytes;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        bytes += texts[i] ? strlen(texts[i]) + 1 : 0;
    }
    return bytes + (record->trace ? sizeof *record->trace + strlen(record->trace->state) + 1 : 0);
}

void append_printable(struct buffer *out, struct slice text, size_t max_bytes) {
    text = slice_up_to(text, max_bytes);
    size_t plain_from = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c < ' ' || c > '~') {
            char escape[] = {'%', "0123456789ABCDEF"[c >> 4], "0123456789ABCDEF"[c & 15]};
            buffer_append(out, slice_between(text.data + plain_from, text.data + i));
            buffer_append(out, (struct slice){escape, sizeof escape});
            plain_from = i + 1;
        }
    }
    buffer_append(out, slice_after(text, plain_from));
    buffer_append(out, SLICE("\0"));
}

/* Gives up the spare room, since records are kept by the thousand. NULL when out of memory. */
static char *finish_text(struct buffer *text) {
    char *fitted = text->status == BUFFER_OK ? realloc(text->data, text->size) : NULL;
    if (!fitted) {
        buffer_fini(text);
    }
    return fitted;
}

void record_begin(struct record *record, const char *method, const char *target,
                  const char *request_id, agui_time now) {
    record->started_at = record->quiet_since = now;
    record->timeline.last_at = now;
    char generated[17];
    if (!request_id || !*request_id) {
        /* An odd factor keeps the ids distinct, and makes neighbours easy to tell apart. */
        uint64_t number = record->records->next_request_id++ * 0x9E3779B97F4A7C15U;
        snprintf(generated, sizeof generated, "%016" PRIx64, number);
        request_id = generated;
    }
    struct buffer names = buffer_with_limit(SIZE_MAX);
    append_printable(&names, slice_of(request_id), MAX_ID_BYTES);
    size_t method_at = names.size;
    append_printable(&names, slice_of(method), MAX_METHOD_BYTES);
    size_t path_at = names.size;
    /* Any other target is refused, and may be a URL with credentials. */
    struct slice path = {target, strcspn(target, "?")};
    bool is_path = slice_starts_with(path, SLICE("/")) || slice_is(path, "*");
    append_printable(&names, is_path ? path : SLICE("-"), MAX_PATH_BYTES);
    record->names = finish_text(&names);
    if (record->names) {
        record->request_id = record->names;
        record->method = record->names + method_at;
        record->path = record->names + path_at;
    }
}

void record_join_trace(struct record *record, const struct fields *request) {
    struct records *records = record->records;
    struct trace_context *trace = trace_context_read(request);
    if (!trace && records->starts_traces) {
        trace = trace_context_new(&records->trace_ids);
    }
    if (trace) {
        pthread_mutex_lock(&records->lock);
        record->trace = trace;
        record->trace_id = trace->id_text;
        pthread_mutex_unlock(&records->lock);
    }
}

/* Shows other threads the new state, and frees the ids that it replaces. */
static void publish(struct record *record, const struct record_state *state) {
    agui_summary old = record->state.summary;
    pthread_mutex_lock(&record->records->lock);
    if (state->ended_at && !record->state.ended_at) {
        record->records->detail_bytes -= record->detail_bytes;
    }
    record->state = *state;
    record->revision++;
    pthread_mutex_unlock(&record->records->lock);
    free(old.thread_id == state->summary.thread_id ? NULL : (char *)old.thread_id);
    free(old.run_id == state->summary.run_id ? NULL : (char *)old.run_id);
}

/* The old copy if it is still right, or else a new one. */
static const char *own_id(const char *old, const char *id) {
    return !id ? NULL : old && strcmp(old, id) == 0 ? old : strdup(id);
}

/* For publish(). */
static struct record_state state_with(const struct record *record, const agui_summary *summary) {
    struct record_state state = record->state;
    if (summary) {
        state.summary = *summary;
        state.summary.thread_id = own_id(record->state.summary.thread_id, summary->thread_id);
        state.summary.run_id = own_id(record->state.summary.run_id, summary->run_id);
    }
    return state;
}

static struct record_state current_state(const struct record *record) {
    return state_with(record, record->validator ? agui_validator_summary(record->validator) : NULL);
}

void record_set_route(struct record *record, const char *route, size_t label) {
    if (route != record->state.route) {
        struct record_state state = record->state;
        state.route = route;
        state.route_label = label;
        publish(record, &state);
    }
}

void record_update(struct record *record) {
    struct record_state state = current_state(record);
    publish(record, &state);
}

void record_add_step(struct record *record, const struct step *step) {
    if (step->kind == STEP_REQUEST_END) {
        record->quiet_since = step->time;
        record_update(record);
    } else if (step->kind == STEP_RESPONSE_HEAD) {
        struct record_state state = current_state(record);
        state.status = (uint16_t)step->status;
        state.response_at = step->time;
        publish(record, &state);
    }
    if (record->transcriber) {
        transcriber_add(record->transcriber, *step);
    }
}

void record_note_error(struct record *record, const char *text) {
    if (!record->error) {
        struct buffer copy = buffer_with_limit(SIZE_MAX);
        append_printable(&copy, slice_of(text), MAX_ERROR_BYTES);
        record->error = finish_text(&copy);
    }
}

static void add_features(struct record_state *state, const agui_validator *validator) {
    const char *use;
    for (size_t i = 0; i < MAX_FEATURES && (use = agui_validator_feature(validator, i)); i++) {
        state->features |= (strcmp(use, "exercised") == 0) << i;
        state->uninferable_features |= (strcmp(use, "not-inferable") == 0) << i;
    }
}

void record_end(struct record *record, const agui_summary *summary, int status, agui_time now) {
    struct record_state state = state_with(record, summary);
    state.status = (uint16_t)status;
    state.ended_at = now;
    if (summary->validated) {
        add_features(&state, record->validator);
    }
    publish(record, &state);
}

void record_note_capture(struct record *record, enum capture_result result, char *file) {
    pthread_mutex_lock(&record->records->lock);
    record->state.capture_result = result;
    record->state.capture = file;
    pthread_mutex_unlock(&record->records->lock);
}

void record_drop_transcript(struct record *record) {
    transcriber_free(record->transcriber);
    record->transcriber = NULL;
}
