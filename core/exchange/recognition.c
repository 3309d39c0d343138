#include "core/exchange/recognition.h"

#include "core/exchange/request_body.h"

enum { HTTP_NO_CONTENT = 204 };

static bool has_stream_type(const agui_validator *v) {
    return media_type_framing(v->head.media_type) != FRAMING_SNIFF;
}

/* The caller has said that it is AG-UI. */
static bool is_expected(const agui_validator *v) {
    return v->ctx.source != AGUI_SOURCE_TRAFFIC;
}

static void judge_for_browser(agui_validator *v) {
    if (v->head.known) {
        judge_sharing(&v->ctx, &v->browser, v->head.status);
    }
    browser_headers_fini(&v->browser, &v->ctx);
}

static void leave_unjudged(agui_validator *v, const char *reason) {
    browser_headers_fini(&v->browser, &v->ctx);
    v->ctx.stage = STAGE_IGNORING;
    v->ctx.summary.reason = reason;
    findings_release_a2ui(&v->ctx);
    /* Had the request been read, it might have shown this to be a run that went wrong. */
    if (request_may_hide_run(&v->request) && !is_expected(v)) {
        skip_silently(&v->ctx, v->request.why_unread, NEED_BODY);
    }
    if (v->request.unread_thread) {
        skip_note(&v->ctx, v->request.why_unread);
    }
    if (v->request.unread_thread || (request_may_hide_run(&v->request) && has_stream_type(v))) {
        request_doubt_if_unread(v);
    }
    thread_memory_end_turn(v->groups.thread.memory, &v->groups.thread.turn);
}

void recognise_head(agui_validator *v) {
    if (v->head.known && v->request.head.is_options) {
        judge_preflight(&v->ctx, &v->browser, v->head.status);
        browser_headers_fini(&v->browser, &v->ctx);
    } else if (v->ctx.request_kind == REQUEST_RUN || v->refusal.is_in_snake_case) {
        judge_for_browser(v);
    }
    if (v->head.known && (v->head.status < 200 || v->head.status > 299)) {
        leave_unjudged(v, "http_status");
        if (v->ctx.request_kind == REQUEST_RUN || is_expected(v)) {
            findings_release(&v->ctx, &v->ctx.findings.about_request);
            v->ctx.stage = v->head.status >= 400 ? STAGE_ERROR_BODY : STAGE_IGNORING;
        }
    } else if (v->ctx.request_kind == REQUEST_RUN || has_stream_type(v) || is_expected(v)) {
        v->ctx.stage = STAGE_UNDECIDED;
    } else {
        leave_unjudged(v, "not_ag_ui");
    }
}

static void take_as_ag_ui(agui_validator *v) {
    v->ctx.stage = STAGE_EVENTS;
    v->ctx.summary.validated = true;
    v->ctx.summary.reason = NULL;
    if (v->request.stage == REQUEST_UNREAD) {
        skip_part_of(&v->ctx, v->request.why_unread, NEED_REQUEST);
    }
    request_doubt_if_unread(v);
    findings_release(&v->ctx, &v->ctx.findings.about_request);
    judge_for_browser(v);
}

static void begin_judging(agui_validator *v, const struct event *first, agui_ending ending) {
    take_as_ag_ui(v);
    if (first && first->type == EVENT_RUN_STARTED) {
        announce_run(&v->groups, first);
    }
    bool is_unread = first && first->scan.status == SCAN_TOO_DEEP;
    bool holds_no_events = first ? !first->type && !is_unread : ending == AGUI_ENDING_COMPLETE;
    if (!judge_response_head(&v->ctx, &v->head, &v->request.head, holds_no_events)) {
        v->body.truncated = true;
        v->ctx.stage = STAGE_IGNORING;
    } else if (v->ctx.stage == STAGE_EVENTS && v->body.bare_lines) {
        note_lost_payload(&v->groups);
        for (uint64_t i = 0; i < v->body.bare_lines; i++) {
            judge_bare_line(&v->ctx);
        }
    }
}

bool recognise_a2ui(agui_validator *v, const struct event *first, struct slice text) {
    if (v->ctx.stage != STAGE_UNDECIDED) {
        return v->ctx.stage == STAGE_A2UI;
    }
    bool expected =
        v->ctx.request_kind == REQUEST_RUN || v->head.media_type == MEDIA_A2UI || is_expected(v);
    if (a2ui_begins_bare_stream(first, text, expected)) {
        v->ctx.stage = STAGE_A2UI;
        v->ctx.summary.validated = true;
        v->ctx.summary.reason = NULL;
        v->ctx.version.profile = v->ctx.request_version.profile = AGUI_COLUMN_UNDECLARED;
        findings_release_a2ui(&v->ctx);
        if (v->request.stage == REQUEST_UNREAD) {
            skip_part_of(&v->ctx, v->request.why_unread, NEED_REQUEST);
        }
        browser_headers_fini(&v->browser, &v->ctx);
        thread_memory_end_turn(v->groups.thread.memory, &v->groups.thread.turn);
        return true;
    }
    v->body.may_be_a2ui =
        !first->type && (first->scan.status == SCAN_TOO_DEEP || v->request.stage == REQUEST_UNREAD);
    if (v->body.may_be_a2ui && v->request.stage == REQUEST_UNREAD) {
        skip_silently(&v->ctx, v->request.why_unread, NEED_SURFACES);
    }
    return false;
}

void recognise_body(agui_validator *v, const struct event *first, agui_ending ending) {
    enum event_type type = first ? first->type : EVENT_UNKNOWN;
    if (v->ctx.stage == STAGE_ERROR_BODY) {
        if (type == EVENT_RUN_STARTED) {
            announce_run(&v->groups, first);
        }
        if (type) {
            judge_events_under_error(&v->ctx, &v->head);
        }
        v->ctx.stage = STAGE_IGNORING;
        return;
    }
    /* Other protocols have events called RAW or CUSTOM too. */
    bool is_telling = type && type != EVENT_RAW && type != EVENT_CUSTOM;
    if (!is_expected(v) &&
        (v->head.status == HTTP_NO_CONTENT || (v->head.media_type == MEDIA_JSON && !type))) {
        leave_unjudged(v, "no_event_stream");
    } else if (is_expected(v) || v->ctx.request_kind == REQUEST_RUN || is_telling ||
               v->head.media_type == MEDIA_PROTOBUF) {
        begin_judging(v, first, ending);
    } else {
        leave_unjudged(v, "not_ag_ui");
    }
}

bool recognise_undecodable(agui_validator *v) {
    /* Whatever saved a recording may have unpacked or damaged it. Without the rule, the exchange
     * must not pass as validated. */
    if (v->ctx.source == AGUI_SOURCE_RECORDING ||
        !config_has_rule_on(v->ctx.config, RULE_AGUI1511)) {
        return false;
    }
    if (v->ctx.stage == STAGE_UNDECIDED && (v->ctx.request_kind == REQUEST_RUN || is_expected(v))) {
        take_as_ag_ui(v);
    }
    if (v->ctx.stage != STAGE_EVENTS) {
        return false;
    }
    judge_undecodable_body(&v->ctx);
    skip_from_here(&v->ctx, SKIP_CORRUPT_ENCODING, NEED_BODY | NEED_IDS);
    v->body.truncated = true;
    v->ctx.stage = STAGE_IGNORING;
    return true;
}
