/* A browser's HAR export, one entry at a time. Entries are picked as the proxy picks exchanges,
 * and then judged as recordings. */
#include "core/json/scan.h"
#include "core/transcript/step.h"
#include "proxy/cmd/check/har_entry.h"
#include "proxy/cmd/check/head.h"
#include "proxy/cmd/check/json_reader.h"
#include "proxy/cmd/check/readers.h"
#include "proxy/cmd/check/signs.h"
#include "proxy/system/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define EVENT_STREAM "text/event-stream"

enum { MAX_ENTRY_BYTES = 256 * 1024 * 1024, ORIGIN_BYTES = 256, TRIAL_BYTES = 4096, HTTP_OK = 200 };

/* A preflight may be listed before the run that it is for. */
struct waiting_preflight {
    struct har_entry entry; /* owned, if `is_kept` */
    uint64_t index;
    int64_t line;
    bool is_kept;
};

struct har {
    struct inspection *inspection;
    agui_threads *threads;
    uint64_t entries;
    uint64_t judged;
    struct buffer run_path; /* of the latest AG-UI entry; owned */
    struct waiting_preflight preflight;
    char origin[ORIGIN_BYTES];
    char first_gap[3 * ORIGIN_BYTES];
};

static void note_gap(struct har *har, const char *reason) {
    har->inspection->presentation.origin = har->origin;
    inspection_note_unchecked(har->inspection, reason);
    if (!har->first_gap[0]) {
        snprintf(har->first_gap, sizeof har->first_gap, "%s: %s", har->origin, reason);
    }
}

static void give_request(agui_validator *validator, const struct har_entry *entry, agui_time now) {
    const struct buffer *body = &entry->texts[HAR_REQUEST_BODY];
    step_give_headers(
        &(struct step){STEP_REQUEST_HEAD, .bytes = buffer_slice(&entry->request_headers.bytes)},
        validator);
    agui_validator_request_head(
        validator, har_entry_text(entry, HAR_METHOD), har_entry_text(entry, HAR_PATH),
        har_entry_text(entry, HAR_REQUEST_TYPE), NULL, har_entry_text(entry, HAR_ACCEPT));
    agui_validator_request_body(validator, body->data, body->size);
    agui_validator_request_end(validator, now);
}

/* A body in HAR should have lost its Content-Encoding, but some exporters leave gzip on. */
static const char *encoding_of(struct slice body) {
    return slice_starts_with(body, SLICE(GZIP_MAGIC)) ? "gzip" : NULL;
}

static void give_response(agui_validator *validator, const struct har_entry *entry, agui_time now) {
    struct slice body = buffer_slice(&entry->texts[HAR_RESPONSE_BODY]);
    step_give_headers(
        &(struct step){STEP_RESPONSE_HEAD, .bytes = buffer_slice(&entry->response_headers.bytes)},
        validator);
    agui_validator_response_head(validator, entry->status, har_entry_text(entry, HAR_RESPONSE_TYPE),
                                 encoding_of(body), false, now);
    agui_validator_feed(validator, body.data, body.size, now);
}

/* Whether the proxy would validate the entry's request with such a response. */
static bool would_validate(const struct har *har, const struct har_entry *entry, const char *type,
                           struct slice body) {
    agui_validator *trial =
        agui_validator_new(har->inspection->config, AGUI_SOURCE_TRAFFIC, NULL, NULL);
    if (!trial) {
        return inspection_fail(har->inspection, "out of memory");
    }
    const agui_summary *summary = agui_validator_summary(trial);
    give_request(trial, entry, 0);
    agui_validator_response_head(trial, status_is_success(entry->status) ? entry->status : HTTP_OK,
                                 type, encoding_of(body), false, 0);
    while (body.size && !summary->validated) {
        struct slice piece = slice_up_to(body, TRIAL_BYTES);
        agui_validator_feed(trial, piece.data, piece.size, 0);
        body = slice_after(body, piece.size);
    }
    agui_validator_finish(trial, AGUI_ENDING_COMPLETE, 0);
    bool is_validated = summary->validated;
    agui_validator_free(trial);
    return is_validated;
}

static bool is_ag_ui(const struct har *har, const struct har_entry *entry) {
    if (!status_is_success(entry->status)) {
        return would_validate(har, entry, EVENT_STREAM, NO_SLICE);
    }
    return would_validate(har, entry, har_entry_text(entry, HAR_RESPONSE_TYPE),
                          buffer_slice(&entry->texts[HAR_RESPONSE_BODY]));
}

/* With both bodies gone, nothing shows whether a POST for a stream was AG-UI. */
static bool may_be_ag_ui(const struct har_entry *entry) {
    const char *type = har_entry_text(entry, HAR_RESPONSE_TYPE);
    return !har_entry_text(entry, HAR_REQUEST_BODY) && !har_entry_text(entry, HAR_RESPONSE_BODY) &&
           slice_is(buffer_slice(&entry->texts[HAR_METHOD]), "POST") && type &&
           strcasestr(type, EVENT_STREAM);
}

static void note_entry_gap(struct har *har, const struct har_entry *entry) {
    if (entry->status == 0) {
        note_gap(har, "the browser got no response");
    } else if (!status_is_success(entry->status)) {
        char reason[ORIGIN_BYTES];
        snprintf(reason, sizeof reason,
                 "the response has status %d, so there is no stream to check", entry->status);
        note_gap(har, reason);
    } else if (entry->body_fault) {
        note_gap(har, entry->body_fault);
    }
}

static bool judge_entry(struct har *har, const struct har_entry *entry, int64_t line) {
    struct inspection *inspection = har->inspection;
    if (!inspection_begin(inspection, AGUI_SOURCE_RECORDING,
                          (struct presentation){.origin = har->origin,
                                                .lines_before = line,
                                                .has_fixed_line = true})) {
        return false;
    }
    agui_validator *validator = inspection->validator;
    const struct buffer *body = &entry->texts[HAR_RESPONSE_BODY];
    agui_time now = entry->started_unix_ms * MILLISECOND;
    agui_validator_use_threads(validator, har->threads, entry->started_unix_ms);
    give_request(validator, entry, now);
    if (entry->status) {
        give_response(validator, entry, now);
    }
    bool is_whole = entry->status && !entry->body_fault && !entry->was_aborted;
    agui_ending ending = is_whole ? AGUI_ENDING_COMPLETE : AGUI_ENDING_ABANDONED;
    agui_validator_finish(validator, ending, now);
    if (!entry->body_fault &&
        agui_validator_summary(validator)->outcome == AGUI_OUTCOME_CLIENT_ABORT) {
        note_gap(har, "the browser stopped reading before the run ended");
    }
    bool is_judged = inspection_end(inspection, ending, now);
    har->judged += is_judged && body->size;
    note_entry_gap(har, entry);
    return true;
}

/* A preflight, or a refused request in snake case, has no stream and may yet show a symptom. */
static bool judge_other_entry(struct har *har, const struct har_entry *entry, int64_t line) {
    struct inspection *inspection = har->inspection;
    if (!inspection_begin(inspection, AGUI_SOURCE_TRAFFIC,
                          (struct presentation){.origin = har->origin,
                                                .lines_before = line,
                                                .has_fixed_line = true})) {
        return false;
    }
    give_request(inspection->validator, entry, 0);
    give_response(inspection->validator, entry, 0);
    agui_validator_finish(inspection->validator, AGUI_ENDING_COMPLETE, 0);
    inspection_end(inspection, AGUI_ENDING_COMPLETE, 0);
    return true;
}

static void name_entry(struct har *har, const struct har_entry *entry, uint64_t index) {
    snprintf(har->origin, sizeof har->origin, "entry %" PRIu64 " (%.16s %.200s)", index,
             entry->texts[HAR_METHOD].data, entry->texts[HAR_PATH].data);
}

static bool is_for_latest_run(const struct har *har, const struct har_entry *entry) {
    return slice_equal(buffer_slice(&entry->texts[HAR_PATH]), buffer_slice(&har->run_path));
}

static void drop_waiting_preflight(struct har *har) {
    if (har->preflight.is_kept) {
        har_entry_fini(&har->preflight.entry);
    }
    har->preflight.is_kept = false;
}

static bool judge_waiting_preflight(struct har *har) {
    const struct waiting_preflight *waiting = &har->preflight;
    if (!waiting->is_kept) {
        return true;
    }
    name_entry(har, &waiting->entry, waiting->index);
    bool is_read = judge_other_entry(har, &waiting->entry, waiting->line);
    drop_waiting_preflight(har);
    return is_read;
}

/* A page asks many sites, so only a preflight for the path of a run is judged. */
static bool read_entry(struct har *har, const struct json_reader *reader, struct jvalue json,
                       uint64_t index) {
    struct har_entry entry;
    if (!har_entry_init(&entry, json)) {
        har_entry_fini(&entry);
        return inspection_fail(har->inspection, "out of memory");
    }
    bool is_read = true;
    bool is_preflight = entry.status && slice_is(buffer_slice(&entry.texts[HAR_METHOD]), "OPTIONS");
    name_entry(har, &entry, index);
    if (is_ag_ui(har, &entry)) {
        const char *body_source = entry.body_source ? entry.body_source : json.start;
        buffer_clear(&har->run_path);
        buffer_append(&har->run_path, buffer_slice(&entry.texts[HAR_PATH]));
        is_read = judge_entry(har, &entry,
                              reader->value_line +
                                  count_line_ends(slice_between(json.start, body_source)));
        if (is_read && har->preflight.is_kept && is_for_latest_run(har, &har->preflight.entry)) {
            is_read = judge_waiting_preflight(har);
        }
    } else if (may_be_ag_ui(&entry)) {
        note_entry_gap(har, &entry);
    } else if (is_preflight && !is_for_latest_run(har, &entry)) {
        drop_waiting_preflight(har);
        har->preflight = (struct waiting_preflight){entry, index, reader->value_line, true};
        return true;
    } else if (is_preflight || (entry.status && !status_is_success(entry.status))) {
        is_read = judge_other_entry(har, &entry, reader->value_line);
    }
    har_entry_fini(&entry);
    return is_read;
}

static bool visit_entry(struct json_reader *reader, void *user) {
    struct har *har = user;
    uint64_t index = har->entries++;
    struct slice text = buffer_slice(&reader->value);
    if (text.size > MAX_ENTRY_BYTES) {
        snprintf(har->origin, sizeof har->origin, "entry %" PRIu64, index);
        note_gap(har, "the entry is larger than 256 MiB");
        return true;
    }
    struct scan_result scan = scan_json(text, SCAN_MAX_DEPTH);
    if (scan.value.kind != J_OBJECT) {
        text.size = scan.error_offset;
        return inspection_fail(har->inspection,
                               "line %" PRId64 ": entry %" PRIu64 " is not a valid JSON object",
                               reader->value_line + count_line_ends(text), index);
    }
    return read_entry(har, reader, scan.value, index);
}

static bool visit_entries(struct json_reader *reader, void *har) {
    return json_reader_items(reader, visit_entry, har);
}

static bool visit_log(struct json_reader *reader, void *har) {
    return json_reader_member(reader, "entries", visit_entries, har);
}

static bool require_an_exchange(const struct har *har) {
    if (har->judged) {
        return true;
    }
    if (har->first_gap[0]) {
        return inspection_fail(har->inspection, "no exchange could be checked; %s", har->first_gap);
    }
    return inspection_fail(har->inspection,
                           "no entry of this HAR export is an AG-UI exchange (it has %" PRIu64 ")",
                           har->entries);
}

bool read_har(struct input *input) {
    struct inspection *inspection = input->inspection;
    const struct settings *settings = inspection->settings;
    if (inspection->request.size) {
        return inspection_fail(inspection,
                               "a HAR export has its own requests; leave out --request");
    }
    unsigned char key[16];
    arc4random_buf(key, sizeof key);
    struct har har = {
        .inspection = inspection,
        .run_path = buffer_with_limit(MAX_ENTRY_BYTES),
        .threads = agui_threads_new(settings->remembered_threads, settings->thread_lifetime, key),
    };
    struct json_reader reader = json_reader_of(input, MAX_ENTRY_BYTES);
    bool is_read = json_reader_member(&reader, "log", visit_log, &har) && json_reader_end(&reader);
    /* With no run to go by, the last preflight is the likeliest to have stopped one. */
    is_read = is_read && (har.run_path.size || judge_waiting_preflight(&har));
    drop_waiting_preflight(&har);
    buffer_fini(&har.run_path);
    buffer_fini(&reader.value);
    agui_threads_free(har.threads);
    return is_read && require_an_exchange(&har);
}
