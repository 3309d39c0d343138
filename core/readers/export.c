#include "core/readers/export.h"

#include "core/base/time_units.h"
#include "core/readers/head.h"

#include <inttypes.h>
#include <stdio.h>

enum { TRIAL_BYTES = 4096 };

static void note_gap(struct export *export, const char *reason) {
    export->inspection->presentation.origin = export->origin;
    inspection_note_unchecked(export->inspection, reason);
    if (!export->first_gap[0]) {
        snprintf(export->first_gap, sizeof export->first_gap, "%s: %s", export->origin, reason);
    }
}

enum { REQUEST_STEPS = 3 };

/* Returns how many there are: none if the export lacks the request. */
static size_t list_request(const struct export_entry *entry, agui_time now,
                           struct step steps[REQUEST_STEPS]) {
    steps[0] =
        (struct step){STEP_REQUEST_HEAD, now, .bytes = buffer_slice(&entry->request_headers.bytes),
                      .method = entry->method.data, .target = entry->path.data};
    steps[1] = (struct step){STEP_REQUEST_BODY, now, .bytes = buffer_slice(&entry->request_body)};
    steps[2] = (struct step){.kind = STEP_REQUEST_END, .time = now};
    return entry->method.size ? REQUEST_STEPS : 0;
}

static struct step response_head_of(const struct export_entry *entry, agui_time started_at) {
    return (struct step){STEP_RESPONSE_HEAD, started_at + entry->head_at,
                         .bytes = buffer_slice(&entry->response_headers.bytes),
                         .status = entry->status};
}

/* Returns the time of the last step. */
static agui_time take_entry(struct inspection *inspection, const struct export_entry *entry) {
    agui_time started_at = entry->started_unix_ms * MILLISECOND;
    struct step request[REQUEST_STEPS];
    for (size_t i = 0, count = list_request(entry, started_at, request); i < count; i++) {
        inspection_take(inspection, &request[i]);
    }
    struct step step = response_head_of(entry, started_at);
    if (entry->status && !entry->lacks_response_head) {
        inspection_take(inspection, &step);
    }
    const struct body_piece *pieces = (const void *)entry->pieces.data;
    size_t count = entry->pieces.size / sizeof *pieces;
    struct slice body = entry->status ? buffer_slice(&entry->body) : NO_SLICE;
    for (size_t i = 0; body.size; i++) {
        struct body_piece piece = i < count ? pieces[i] : (struct body_piece){.line = entry->line};
        agui_time time = started_at + piece.at;
        step = (struct step){STEP_RESPONSE_BODY, time > step.time ? time : step.time,
                             .bytes = i + 1 < count ? slice_up_to(body, piece.size) : body};
        inspection->presentation.lines_before = piece.line;
        inspection_take(inspection, &step);
        body = slice_after(body, step.bytes.size);
    }
    return step.time;
}

/* Whether the proxy would validate the entry; after an error, whether it would have. */
static bool is_ag_ui(const struct export *export, const struct export_entry *entry) {
    agui_validator *trial =
        agui_validator_new(export->inspection->config, AGUI_SOURCE_TRAFFIC, NULL, NULL);
    if (!trial) {
        return inspection_fail(export->inspection, "out of memory");
    }
    struct step request[REQUEST_STEPS];
    for (size_t i = 0, count = list_request(entry, 0, request); i < count; i++) {
        step_judge(&request[i], trial);
    }
    bool is_answered = status_is_success(entry->status);
    struct step head = response_head_of(entry, 0);
    if (is_answered && !entry->lacks_response_head) {
        step_judge(&head, trial);
    } else {
        agui_validator_response_head(trial, HTTP_OK, EVENT_STREAM, NULL, false, head.time);
    }
    const agui_summary *summary = agui_validator_summary(trial);
    struct slice body = is_answered ? buffer_slice(&entry->body) : NO_SLICE;
    while (body.size && !summary->validated) {
        struct slice piece = slice_up_to(body, TRIAL_BYTES);
        agui_validator_feed(trial, piece.data, piece.size, head.time);
        body = slice_after(body, piece.size);
    }
    agui_validator_finish(trial, AGUI_ENDING_COMPLETE, head.time);
    bool is_validated = summary->validated;
    agui_validator_free(trial);
    return is_validated;
}

/* With both bodies gone, nothing shows whether a POST for a stream was AG-UI. */
static bool may_be_ag_ui(const struct export_entry *entry) {
    const char *type = fields_get(&entry->response_headers, "Content-Type");
    return !entry->request_body.size && !entry->body.size &&
           slice_is(buffer_slice(&entry->method), "POST") && type && strcasestr(type, EVENT_STREAM);
}

/* Why the export has no whole response, or NULL. The body of an error matters little. */
static const char *find_cut(const struct export_entry *entry) {
    return entry->status == 0                 ? "the browser got no response"
           : status_is_success(entry->status) ? entry->body_fault
                                              : NULL;
}

static void note_entry_gap(struct export *export, const struct export_entry *entry) {
    if (find_cut(entry)) {
        note_gap(export, find_cut(entry));
    } else if (!status_is_success(entry->status)) {
        char reason[FAILURE_BYTES];
        status_explain(entry->status, reason);
        note_gap(export, reason);
    }
}

static bool begin_entry(struct export *export, const struct export_entry *entry,
                        agui_source source) {
    bool is_run = source == AGUI_SOURCE_RECORDING;
    return inspection_begin(export->inspection, source,
                            (struct presentation){.origin = export->origin,
                                                  .cut = is_run ? find_cut(entry) : NULL,
                                                  .lines_before = entry->line,
                                                  .has_fixed_line = true});
}

static bool judge_entry(struct export *export, const struct export_entry *entry) {
    struct inspection *inspection = export->inspection;
    if (!begin_entry(export, entry, AGUI_SOURCE_RECORDING)) {
        return false;
    }
    agui_validator *validator = inspection->validator;
    agui_validator_use_threads(validator, export->threads, entry->started_unix_ms);
    agui_time now = take_entry(inspection, entry);
    agui_ending ending = find_cut(entry) ? AGUI_ENDING_ABANDONED : entry->ending;
    agui_validator_finish(validator, ending, now);
    if (!entry->body_fault &&
        agui_validator_summary(validator)->outcome == AGUI_OUTCOME_CLIENT_ABORT) {
        note_gap(export, "the browser stopped reading before the run ended");
    }
    bool is_judged = inspection_end(inspection, ending, now);
    export->judged += (is_judged || inspection->takes_any_status) && entry->body.size;
    note_entry_gap(export, entry);
    return true;
}

/* A preflight, or a refused request in snake case, has no stream and may yet show a symptom. */
static bool judge_other_entry(struct export *export, const struct export_entry *entry) {
    if (!begin_entry(export, entry, AGUI_SOURCE_TRAFFIC)) {
        return false;
    }
    inspection_end(export->inspection, AGUI_ENDING_COMPLETE, take_entry(export->inspection, entry));
    return true;
}

static void name_entry(struct export *export, const struct export_entry *entry, uint64_t index) {
    if (entry && entry->method.size) {
        snprintf(export->origin, sizeof export->origin, "entry %" PRIu64 " (%.16s %.200s)", index,
                 entry->method.data, entry->path.data);
    } else {
        snprintf(export->origin, sizeof export->origin, "entry %" PRIu64, index);
    }
}

static bool is_for_latest_run(const struct export *export, const struct export_entry *entry) {
    return slice_equal(buffer_slice(&entry->path), buffer_slice(&export->run_path));
}

static void drop_waiting_preflight(struct export *export) {
    if (export->preflight.is_kept) {
        export_entry_fini(&export->preflight.entry);
    }
    export->preflight.is_kept = false;
}

static bool judge_waiting_preflight(struct export *export) {
    const struct waiting_preflight *waiting = &export->preflight;
    if (!waiting->is_kept) {
        return true;
    }
    name_entry(export, &waiting->entry, waiting->index);
    bool is_read = judge_other_entry(export, &waiting->entry);
    drop_waiting_preflight(export);
    return is_read;
}

/* A page asks many sites, so only a preflight for the path of a run is judged. */
bool export_take(struct export *export, struct export_entry *entry) {
    uint64_t index = export->entries++;
    bool is_read = true;
    bool is_preflight = entry->status && slice_is(buffer_slice(&entry->method), "OPTIONS");
    name_entry(export, entry, index);
    if (!export_entry_is_whole(entry)) {
        is_read = inspection_fail(export->inspection, "out of memory");
    } else if (is_ag_ui(export, entry)) {
        buffer_clear(&export->run_path);
        buffer_append(&export->run_path, buffer_slice(&entry->path));
        is_read = judge_entry(export, entry);
        if (is_read && export->preflight.is_kept &&
            is_for_latest_run(export, &export->preflight.entry)) {
            is_read = judge_waiting_preflight(export);
        }
    } else if (may_be_ag_ui(entry)) {
        note_entry_gap(export, entry);
    } else if (is_preflight && !is_for_latest_run(export, entry)) {
        drop_waiting_preflight(export);
        export->preflight = (struct waiting_preflight){*entry, index, true};
        return true;
    } else if (is_preflight || (entry->status && !status_is_success(entry->status))) {
        is_read = judge_other_entry(export, entry);
    }
    export_entry_fini(entry);
    return is_read;
}

void export_skip(struct export *export, const char *reason) {
    name_entry(export, NULL, export->entries++);
    note_gap(export, reason);
}

bool export_open(struct export *export, struct inspection *inspection, const char *name) {
    *export = (struct export){
        .inspection = inspection,
        .name = name,
        .run_path = buffer_with_limit(MAX_ENTRY_BYTES),
        .threads = inspection_new_threads(inspection),
    };
    return !inspection->request.size ||
           inspection_fail(inspection, "a %s has its own requests; leave out --request", name);
}

static bool require_an_exchange(const struct export *export) {
    if (export->judged) {
        return true;
    }
    if (export->first_gap[0]) {
        return inspection_fail(export->inspection, "no exchange could be checked; %s",
                               export->first_gap);
    }
    return inspection_fail(export->inspection,
                           "no entry of this %s is an AG-UI exchange (it has %" PRIu64 ")",
                           export->name, export->entries);
}

bool export_close(struct export *export, bool is_read) {
    /* With no run to go by, the last preflight is the likeliest to have stopped one. */
    is_read = is_read && (export->run_path.size || judge_waiting_preflight(export));
    drop_waiting_preflight(export);
    buffer_fini(&export->run_path);
    agui_threads_free(export->threads);
    return is_read && require_an_exchange(export);
}
