#include "proxy/observe/observer.h"

#include "proxy/system/clock.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_ID_BYTES = 200,
    MAX_METHOD_BYTES = 32,
    MAX_PATH_BYTES = 1024,
    MAX_ERROR_BYTES = 400,
    STATUS_FIRST_ERROR = 400,
    STATUS_CLIENT_LEFT = 499, /* as nginx logs it */
};

/* Appends the start of a peer's text and a NUL, with %XX for each byte outside printable ASCII. */
static void append_printable(struct buffer *out, struct slice text, size_t max_bytes) {
    text.size = text.size < max_bytes ? text.size : max_bytes;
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

static void name_subject(struct observer *observer, const char *method, struct slice target,
                         const char *request_id) {
    char generated[17];
    if (!request_id || !*request_id) {
        /* An odd factor keeps the ids distinct, and makes neighbours easy to tell apart. */
        uint64_t number = observer->observatory->next_request_id++ * 0x9E3779B97F4A7C15U;
        snprintf(generated, sizeof generated, "%016" PRIx64, number);
        request_id = generated;
    }
    struct slice path = slice_split(&target, '?');
    struct buffer text = buffer_with_limit(SIZE_MAX);
    append_printable(&text, slice_of(request_id), MAX_ID_BYTES);
    size_t method_at = text.size;
    append_printable(&text, slice_of(method), MAX_METHOD_BYTES);
    size_t path_at = text.size;
    /* Any other target is refused, and may be a URL with credentials. */
    bool is_path = slice_starts_with(path, SLICE("/")) || slice_is(path, "*");
    append_printable(&text, is_path ? path : SLICE("-"), MAX_PATH_BYTES);

    observer->text = text.data;
    observer->subject = (struct log_subject){"-", "-", "-", OTHER_ROUTE};
    if (text.status == BUFFER_OK) {
        observer->subject.request_id = text.data;
        observer->subject.method = text.data + method_at;
        observer->subject.path = text.data + path_at;
    }
}

/* Only a validated exchange may claim a label for its path, so that a scan cannot use them up. */
static struct route_counters *find_route(struct observer *observer) {
    if (observer->counters) {
        return observer->counters;
    }
    bool may_claim = observer->summary->validated;
    struct metrics *metrics = observer->observatory->metrics;
    size_t route = observer->route->is_named
                       ? observer->route->label
                       : metrics_find_route(metrics, observer->subject.path, may_claim);
    struct route_counters *counters = metrics_route_counters(observer->shard, route);
    observer->subject.route = metrics_route_name(metrics, route);
    observer->counters = may_claim ? counters : NULL;
    return counters;
}

static bool is_within_repeats(struct observer *observer, const agui_rule *rule) {
    if (!observer->logged_by_rule) {
        observer->logged_by_rule = calloc(agui_rule_count(), sizeof *observer->logged_by_rule);
    }
    return observer->logged_by_rule &&
           observer->logged_by_rule[rule->index]++ < observer->observatory->log_repeats;
}

/* How the report names an exchange. */
struct origin_text {
    char text[512];
};

static struct origin_text origin_of(const struct log_subject *subject) {
    struct origin_text origin;
    snprintf(origin.text, sizeof origin.text, "request %.200s (%.32s %.200s)", subject->request_id,
             subject->method, subject->path);
    return origin;
}

static void on_finding(void *user, const agui_finding *finding) {
    struct observer *observer = user;
    agui_report_add_finding(observer->observatory->report, finding,
                            origin_of(&observer->subject).text);
    metrics_count_findings(find_route(observer), finding->rule, finding->severity, 1);
    live_note_finding(observer->record, finding);
    if (is_within_repeats(observer, finding->rule)) {
        log_finding(observer->observatory->log, &observer->subject, finding);
    } else {
        observer->unlogged++;
    }
}

static void on_unreported(void *user, const agui_rule *rule, agui_severity severity,
                          uint64_t count) {
    struct observer *observer = user;
    metrics_count_findings(find_route(observer), rule, severity, count);
    live_count_findings(observer->record, rule, severity, count);
}

static void time_event(struct observer *observer, struct route_counters *counters, size_t type,
                       agui_time time) {
    const struct observatory *observatory = observer->observatory;
    metrics_observe(counters, observer->has_event ? HISTOGRAM_EVENT_GAP : HISTOGRAM_FIRST_EVENT,
                    time - observer->last_event_at);
    observer->has_event = true;
    observer->last_event_at = time;
    if (type == observatory->run_started_type) {
        observer->run_started_at = time;
    } else if (observer->run_started_at &&
               (type == observatory->run_finished_type || type == observatory->run_error_type)) {
        metrics_observe(counters, HISTOGRAM_RUN_DURATION, time - observer->run_started_at);
        observer->run_started_at = 0;
    }
}

static void on_event(void *user, size_t type, agui_time time) {
    struct observer *observer = user;
    struct route_counters *counters = find_route(observer);
    metrics_count_event(counters, type);
    live_note_event(observer->record, type, time);
    if (!observer->summary->replay) {
        time_event(observer, counters, type, time);
    }
}

static void on_skip(void *user, size_t reason, const char *detail) {
    struct observer *observer = user;
    find_route(observer);
    metrics_count_skip(observer->shard, reason);
    live_note_skip(observer->record, detail);
    log_skip(observer->observatory->log, &observer->subject, observer->summary,
             agui_skip_reason_name(reason), detail);
    /* The report learns of other skips from the validator, at the end. */
    if (!observer->validator) {
        agui_report_add_unchecked(observer->observatory->report, detail,
                                  origin_of(&observer->subject).text);
    }
}

/* Not by the log's path, which may be cut short. */
static void acquire_route(struct observer *observer, struct slice target) {
    struct buffer path = buffer_with_limit(SIZE_MAX);
    append_printable(&path, slice_split(&target, '?'), SIZE_MAX);
    observer->is_route_unknown = path.status != BUFFER_OK;
    observer->route =
        router_acquire(&observer->observatory->router, observer->is_route_unknown ? "" : path.data);
    buffer_fini(&path);
}

void observer_start(struct observer *observer, struct observatory *observatory,
                    struct metrics_shard *shard, const char *method, const char *target,
                    const char *request_id, agui_time now) {
    *observer = (struct observer){
        .observatory = observatory,
        .shard = shard,
        .started_at = now,
        .last_event_at = now,
        .unvalidated = {.reason = "out_of_memory", .outcome = AGUI_OUTCOME_PASSTHROUGH},
    };
    observer->summary = &observer->unvalidated;
    name_subject(observer, method, slice_of(target), request_id);
    acquire_route(observer, slice_of(target));
    if (observer->route->is_named) {
        find_route(observer);
    }
    metrics_count_open(shard, +1);
    observer->record = live_open(observatory->live, &observer->subject, now);
}

void observer_use_shard(struct observer *observer, struct metrics_shard *shard) {
    if (observer->shard != shard) {
        observer->shard = shard;
        observer->counters = NULL;
    }
}

void observer_refuse(struct observer *observer, enum refusal refusal) {
    observer->unvalidated.reason = refusal_name(refusal);
    observer->unvalidated.outcome = AGUI_OUTCOME_HTTP_ERROR;
}

static void report_no_validator(struct observer *observer) {
    for (size_t reason = 0; reason < agui_skip_reason_count(); reason++) {
        if (strcmp(agui_skip_reason_name(reason), observer->unvalidated.reason) == 0) {
            on_skip(observer, reason, "There was no memory for a validator.");
        }
    }
}

void observer_request_head(struct observer *observer, const char *method, const char *target,
                           const struct fields *fields) {
    static const agui_callbacks callbacks = {on_finding, on_event, on_skip};
    struct observatory *observatory = observer->observatory;
    if (observer->route->is_off) {
        observer->unvalidated.reason = "route_off";
        return;
    }
    agui_validator *validator =
        agui_validator_new(observer->route->config, AGUI_SOURCE_TRAFFIC, &callbacks, observer);
    if (!validator) {
        report_no_validator(observer);
        return;
    }
    agui_validator_use_threads(validator, observatory->threads, clock_unix_ms());
    agui_validator_name_agent(validator, observer->route->agent.name);
    if (!agui_validator_use_budget(validator, observatory->budget)) {
        observer->unvalidated.reason = agui_validator_summary(validator)->reason;
        agui_validator_free(validator);
        return;
    }
    agui_validator_count_unreported(validator, on_unreported);
    observer->validator = validator;
    observer->summary = agui_validator_summary(validator);
    live_follow(observer->record, validator);
    struct field_value type = fields_value(fields, "Content-Type");
    struct field_value encoding = fields_value(fields, "Content-Encoding");
    struct field_value accept = fields_value(fields, "Accept");
    agui_validator_request_head(validator, method, target, type.text, encoding.text, accept.text);
    if (type.is_partial || encoding.is_partial || accept.is_partial) {
        observer_note_gap(observer);
    }
    free(type.joined);
    free(encoding.joined);
    free(accept.joined);
    if (observatory->captures) {
        observer->recording = recording_new(captures_budget(observatory->captures), method, target,
                                            fields, observer->started_at);
    }
}

static void review_recording(struct observer *observer) {
    if (!recording_may_be_wanted(observer->recording, observer->summary)) {
        recording_free(observer->recording);
        observer->recording = NULL;
    }
}

void observer_request_body(struct observer *observer, struct slice bytes) {
    if (observer->validator) {
        agui_validator_request_body(observer->validator, bytes.data, bytes.size);
        if (observer->recording) {
            recording_request_body(observer->recording, bytes);
        }
    }
}

static void note_request_end(struct observer *observer, agui_time now) {
    observer->last_event_at = now;
    live_note_request_end(observer->record);
    if (observer->recording) {
        recording_request_end(observer->recording, now);
    }
}

void observer_request_end(struct observer *observer, agui_time now) {
    if (observer->validator) {
        agui_validator_request_end(observer->validator, now);
        note_request_end(observer, now);
    }
}

bool observer_request_end_quickly(struct observer *observer, agui_time now) {
    if (!observer->validator) {
        return true;
    }
    bool is_done = agui_validator_request_end_quickly(observer->validator, now);
    if (is_done) {
        note_request_end(observer, now);
    }
    return is_done;
}

void observer_note_lag(struct observer *observer) {
    if (observer->validator) {
        agui_validator_note_lag(observer->validator);
    }
}

void observer_response_head(struct observer *observer, int status, const struct fields *fields,
                            bool has_content_length, agui_time now) {
    observer->has_response = true;
    if (observer->validator) {
        struct field_value type = fields_value(fields, "Content-Type");
        struct field_value encoding = fields_value(fields, "Content-Encoding");
        agui_validator_response_head(observer->validator, status, type.text, encoding.text,
                                     has_content_length, now);
        if (type.is_partial || encoding.is_partial) {
            observer_note_gap(observer);
        }
        free(type.joined);
        free(encoding.joined);
    } else if (status >= STATUS_FIRST_ERROR) {
        observer->unvalidated.outcome = AGUI_OUTCOME_HTTP_ERROR;
    }
    if (observer->recording) {
        recording_response_head(observer->recording, status, fields, has_content_length, now);
        review_recording(observer);
    }
    live_note_response(observer->record, status, now);
}

void observer_feed(struct observer *observer, struct slice bytes, agui_time now) {
    if (observer->validator) {
        agui_validator_feed(observer->validator, bytes.data, bytes.size, now);
    }
    if (observer->recording) {
        recording_feed(observer->recording, bytes, now);
        review_recording(observer);
    }
}

bool observer_feed_quickly(struct observer *observer, struct slice bytes, agui_time now) {
    bool is_done = !observer->validator ||
                   agui_validator_feed_quickly(observer->validator, bytes.data, bytes.size, now);
    if (observer->recording) {
        recording_feed(observer->recording, bytes, now);
        if (is_done) {
            review_recording(observer);
        }
    }
    return is_done;
}

void observer_catch_up(struct observer *observer) {
    agui_validator_catch_up(observer->validator);
    if (observer->recording) {
        review_recording(observer);
    }
}

void observer_note_gap(struct observer *observer) {
    agui_validator_note_gap(observer->validator);
    if (observer->recording) {
        recording_note_gap(observer->recording);
    }
}

static uint64_t count_findings(const agui_summary *summary) {
    return summary->errors + summary->warnings + summary->info;
}

void observer_tick(struct observer *observer, agui_time now) {
    uint64_t findings_before = count_findings(observer->summary);
    if (observer->validator) {
        agui_validator_tick(observer->validator, now);
    }
    /* Other ticks change nothing, and would make a quiet stream's recording grow. */
    if (observer->recording && count_findings(observer->summary) != findings_before) {
        recording_feed(observer->recording, SLICE(""), now);
    }
}

void observer_proxy_delay(struct observer *observer, agui_time duration) {
    observer->last_event_at += duration; /* the histograms of gaps describe the agent too */
    if (observer->validator) {
        agui_validator_own_time(observer->validator, duration);
    }
    if (observer->recording) {
        recording_proxy_delay(observer->recording, duration);
    }
}

void observer_finish(struct observer *observer, agui_ending ending, agui_time now) {
    if (observer->validator) {
        agui_validator_finish(observer->validator, ending, now);
    } else if (!observer->has_response &&
               observer->unvalidated.outcome == AGUI_OUTCOME_PASSTHROUGH) {
        observer->unvalidated.outcome = ending == AGUI_ENDING_UNREACHABLE
                                            ? AGUI_OUTCOME_UPSTREAM_UNREACHABLE
                                            : AGUI_OUTCOME_CLIENT_ABORT;
    }
    if (observer->recording) {
        recording_finish(observer->recording, ending, now);
    }
}

void observer_note_error(struct observer *observer, const char *text) {
    if (observer->error) {
        return;
    }
    struct buffer copy = buffer_with_limit(SIZE_MAX);
    append_printable(&copy, slice_of(text), MAX_ERROR_BYTES);
    if (copy.status != BUFFER_OK) {
        buffer_fini(&copy);
    }
    observer->error = copy.data;
}

static void add_to_report(const struct observer *observer) {
    struct observatory *observatory = observer->observatory;
    if (observer->validator) {
        agui_report_add_validator(observatory->report, observer->validator,
                                  origin_of(&observer->subject).text);
    }
    if (observer->summary->validated) {
        observatory->has_validated = true;
    }
}

static void capture_or_log(struct observer *observer, const struct log_exchange *line,
                           uint64_t live_id) {
    const struct observatory *observatory = observer->observatory;
    if (observatory->captures && (line->summary->errors || line->summary->warnings)) {
        captures_add(observatory->captures, observer->recording, observer->route->description,
                     &observer->subject, line, live_id);
    } else {
        recording_free(observer->recording);
        log_exchange(observatory->log, &observer->subject, line);
    }
}

void observer_close(struct observer *observer, int status, agui_time now) {
    add_to_report(observer);
    metrics_count_exchange(find_route(observer), observer->summary->outcome);
    metrics_count_open(observer->shard, -1);
    struct log_exchange line = {
        .status = status ? status : STATUS_CLIENT_LEFT,
        .duration = now - observer->started_at,
        .summary = observer->summary,
        .unlogged_findings = observer->unlogged,
        .error = observer->error,
    };
    uint64_t live_id = live_close(observer->record, &line);
    capture_or_log(observer, &line, live_id);
    agui_validator_free(observer->validator);
    route_release(observer->route);
    free(observer->logged_by_rule);
    free(observer->text);
    free(observer->error);
}
