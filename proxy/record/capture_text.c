#include "proxy/record/capture_text.h"

#include "core/json/build.h"
#include "proxy/record/verdict.h"
#include "proxy/system/timestamp.h"

#include <stdlib.h>

void records_keep_transcripts(struct records *records, const struct settings *settings) {
    records->transcripts.max_bytes_each = settings->capture_max_bytes;
    records->transcripts.max_bytes_in_all = settings->capture_memory_bytes;
}

bool record_is_asked_for(const struct record *record, const struct settings *settings) {
    const agui_summary *summary = &record->state.summary;
    return settings_record_is_on(settings) &&
           (has_problem(summary) ||
            (is_run_request(summary) && strcmp(settings->record, "all") == 0));
}

enum capture_result record_prepare_capture(struct record *record) {
    struct transcriber *transcriber = record->transcriber;
    if (!transcriber || transcriber->result != CAPTURE_WHOLE) {
        return transcriber ? transcriber->result : CAPTURE_NO_MEMORY;
    }
    if (!transcriber->settings) {
        transcriber->settings = strdup(record->settings);
        /* The record waits for the disk too. */
        transcriber_overdraw(transcriber, record_bytes(record) + strlen(record->settings));
    }
    return transcriber->settings ? CAPTURE_WHOLE : CAPTURE_NO_MEMORY;
}

/* As JSON for the caller to free; NULL when out of memory. */
static char *describe(const struct record *record, int64_t started_unix_ms) {
    const agui_summary *summary = &record->state.summary;
    json_t *exchange = json_pack(
        "{ss ss ss ss ss ss* ss* ss sI sI sI sI ss* ss}", "time",
        timestamp_of(started_unix_ms).text, "requestId", record->request_id, "route",
        record->state.route, "method", record->method, "path", record->path, "threadId",
        summary->thread_id, "runId", summary->run_id, "outcome",
        agui_outcome_name(summary->outcome), "events", (json_int_t)summary->events, "errors",
        (json_int_t)summary->errors, "warnings", (json_int_t)summary->warnings, "info",
        (json_int_t)summary->info, "error", record->error, "proxyVersion", agui_version());
    if (summary->symptoms) {
        exchange = object_with(exchange, "symptoms", json_integer((json_int_t)summary->symptoms));
    }
    char *text = json_dumps(exchange, CAPTURE_JSON_FLAGS);
    json_decref(exchange);
    return text;
}

enum capture_result record_write_capture(const struct record *record,
                                         const struct transcriber *transcriber,
                                         struct buffer *out) {
    char *exchange = describe(record, transcriber->started_unix_ms);
    if (!exchange) {
        return CAPTURE_NO_MEMORY;
    }
    struct capture capture = transcriber->capture;
    capture.exchange = slice_of(exchange);
    capture.settings = slice_of(transcriber->settings);
    bool is_whole = capture_write(&capture, out);
    free(exchange);
    if (out->status != BUFFER_OK) {
        return out->status == BUFFER_FULL ? CAPTURE_TOO_LARGE : CAPTURE_NO_MEMORY;
    }
    return is_whole ? CAPTURE_WHOLE : CAPTURE_CUT;
}
