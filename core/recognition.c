#include "core/a2ui/a2ui.h"
#include "core/body.h"
#include "core/rules/rules.h"

enum { HTTP_NO_CONTENT = 204 };

static bool has_stream_type(const agui_validator *v) {
    return media_type_framing(v->head.media_type) != FRAMING_SNIFF;
}

static void leave_unjudged(agui_validator *v, const char *reason) {
    v->stage = STAGE_IGNORING;
    v->summary.reason = reason;
    /* Had the request been read, it might have shown this to be a run that went wrong. */
    if (v->request.skipped_thread) {
        skip_note(v, v->request.skip_reason);
    }
    if (v->request.skipped_thread || (request_may_hide_run(&v->request) && has_stream_type(v))) {
        thread_doubt_if_unread(v);
    }
    thread_end_turn(v);
}

static bool is_told(const agui_validator *v) {
    return v->source != AGUI_SOURCE_TRAFFIC;
}

void recognise_head(agui_validator *v) {
    if (v->head.known && (v->head.status < 200 || v->head.status > 299)) {
        leave_unjudged(v, "http_status");
        if (v->request.is_run || is_told(v)) {
            findings_release(v, &v->findings.about_request);
            v->stage = v->head.status >= 400 ? STAGE_ERROR_BODY : STAGE_IGNORING;
        }
    } else if (v->request.is_run || has_stream_type(v) || is_told(v)) {
        v->stage = STAGE_UNDECIDED;
    } else {
        leave_unjudged(v, "not_ag_ui");
    }
}

static void begin_judging(agui_validator *v, const struct event *first, agui_ending ending) {
    v->stage = STAGE_EVENTS;
    v->summary.validated = true;
    v->summary.reason = NULL;
    if (v->request.skipped) {
        skip_note(v, v->request.skip_reason);
    }
    thread_doubt_if_unread(v);
    findings_release(v, &v->findings.about_request);
    if (first && first->type == EVENT_RUN_STARTED) {
        run_announce(v, first);
    }
    bool is_unread = first && first->scan.status == SCAN_TOO_DEEP;
    bool holds_no_events = first ? !first->type && !is_unread : ending == AGUI_ENDING_COMPLETE;
    judge_response_head(v, holds_no_events);
    if (v->stage == STAGE_EVENTS && v->body.bare_line_seen) {
        v->body.bare_line_seen = false;
        judge_bare_line(v);
    }
}

bool recognise_a2ui(agui_validator *v, const struct event *first, struct slice text) {
    bool expected = v->request.is_run || v->head.media_type == MEDIA_A2UI || is_told(v);
    if (v->stage == STAGE_UNDECIDED && a2ui_begins_bare_stream(first, text, expected)) {
        v->stage = STAGE_A2UI;
        v->summary.validated = true;
        v->summary.reason = NULL;
        v->version.column = AGUI_COLUMN_UNDECLARED;
        thread_end_turn(v);
    }
    return v->stage == STAGE_A2UI;
}

void recognise_body(agui_validator *v, const struct event *first, agui_ending ending) {
    enum event_type type = first ? first->type : EVENT_UNKNOWN;
    if (v->stage == STAGE_ERROR_BODY) {
        judge_error_body(v, first);
        v->stage = STAGE_IGNORING;
        return;
    }
    /* Other protocols have events called RAW or CUSTOM too. */
    bool is_telling = type && type != EVENT_RAW && type != EVENT_CUSTOM;
    if (!is_told(v) &&
        (v->head.status == HTTP_NO_CONTENT || (v->head.media_type == MEDIA_JSON && !type))) {
        leave_unjudged(v, "no_event_stream");
    } else if (is_told(v) || v->request.is_run || is_telling ||
               v->head.media_type == MEDIA_PROTOBUF) {
        begin_judging(v, first, ending);
    } else {
        leave_unjudged(v, "not_ag_ui");
    }
}
