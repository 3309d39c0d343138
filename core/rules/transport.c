#include "core/base/utf8.h"
#include "core/rules/rules.h"

enum { HTTP_OK = 200 };

void response_head_read(struct response_head *head, int status, const char *content_type,
                        bool has_length) {
    enum media_type type = media_type_of(content_type);
    /* The client compares the protobuf type as a whole string, and otherwise reads SSE. */
    bool is_right = type == MEDIA_SSE || type == MEDIA_NDJSON ||
                    slice_is(slice_trim(slice_of(content_type)), MEDIA_TYPE_PROTOBUF);
    *head = (struct response_head){.known = true,
                                   .status = status,
                                   .media_type = type,
                                   .type_is_wrong = !is_right,
                                   .has_length = has_length};
    copy_as_utf8(head->content_type, sizeof head->content_type, slice_of(content_type));
}

static void judge_content_type(agui_validator *v, bool holds_no_events) {
    struct shown type = show(slice_of(v->head.content_type));
    const char *sent = v->head.content_type[0] ? type.text : "missing";
    if (holds_no_events && v->head.media_type != MEDIA_PROTOBUF) {
        report(v, CHECK_BODY_NOT_EVENTS, no_event(NULL),
               "the response holds no events, and its Content-Type is %s; check that this path "
               "reaches the agent, and not a page or a login",
               sent);
        v->body.truncated = true;
        v->stage = STAGE_IGNORING;
    } else {
        report(v, CHECK_CONTENT_TYPE_WRONG, no_event(NULL), "the Content-Type is %s; send %s", sent,
               v->head.media_type == MEDIA_PROTOBUF ? "exactly " MEDIA_TYPE_PROTOBUF
                                                    : MEDIA_TYPE_SSE);
    }
}

void judge_response_head(agui_validator *v, bool holds_no_events) {
    const struct request_head *request = &v->request.head;
    if (v->head.type_is_wrong) {
        judge_content_type(v, holds_no_events);
    }
    if (!v->head.known || v->stage != STAGE_EVENTS) {
        return;
    }
    if (request->known && ((v->head.media_type == MEDIA_PROTOBUF && !request->accepts_protobuf) ||
                           (v->head.media_type == MEDIA_NDJSON && !request->accepts_ndjson))) {
        report(v, CHECK_FORMAT_NOT_ACCEPTED, no_event(NULL),
               "the response is %s, which the request's Accept does not admit; answer with %s",
               show(slice_of(v->head.content_type)).text, MEDIA_TYPE_SSE);
    }
    if (v->head.status != HTTP_OK && !holds_no_events) {
        report(v, CHECK_EVENTS_UNDER_ODD_SUCCESS, no_event(NULL),
               "the events come under status %d; send 200", v->head.status);
    }
}

void judge_error_body(agui_validator *v, const struct event *first) {
    if (!first || !first->type) {
        return;
    }
    if (first->type == EVENT_RUN_STARTED) {
        run_announce(v, first);
    }
    report(v, CHECK_EVENTS_UNDER_ERROR_STATUS, no_event(NULL),
           "the events come under status %d, so clients never read them; refuse with no stream, or "
           "send 200 and a RUN_ERROR",
           v->head.status);
}

void judge_bare_line(agui_validator *v) {
    if (v->stage == STAGE_EVENTS) {
        note_lost_payload(v);
    }
    if (v->stage == STAGE_EVENTS && !v->body.bare_line_seen) {
        v->body.framing_reported = true;
        report(v, CHECK_DATA_PREFIX_MISSING, no_event(NULL),
               "a line of JSON has no 'data:' before it, so clients ignore it; write each event as "
               "'data: ', the JSON and a blank line");
    }
    v->body.bare_line_seen = true;
}

void judge_joined_frames(agui_validator *v) {
    if (v->stage == STAGE_EVENTS && !v->body.joined_frames_seen) {
        v->body.joined_frames_seen = true;
        report(
            v, CHECK_CR_BETWEEN_FRAMES, here(v, NULL),
            "lines end in CR or CRLF, so clients read this frame and the next as one and fail to "
            "parse it; end lines with LF alone");
    }
}

void judge_frame_size(agui_validator *v, const struct payload *payload) {
    size_t size = payload->dropped_units;
    if (v->body.framer.framing == FRAMING_SSE) {
        size = strlen("data: ") + (size ? size : utf8_count_utf16_units(payload->text));
    } else if (v->body.framer.framing == FRAMING_PROTOBUF) {
        size = size ? size : payload->text.size;
    } else {
        return;
    }
    if (v->stage == STAGE_EVENTS && size > CLIENT_MAX_FRAME) {
        report(v, CHECK_FRAME_TOO_LARGE, here(v, NULL),
               "the frame is %.1f MiB, and the official client gives up past 10; send deltas, or "
               "refer to large data by URL",
               (double)size / (1 << 20));
    }
}

void judge_undecoded_frame(agui_validator *v, const char *cause) {
    if (cause) {
        report(v, CHECK_PROTOBUF_MALFORMED, here(v, NULL),
               "the protobuf frame is no Event: %s; encode events with an official encoder", cause);
        note_lost_payload(v);
    } else {
        report(v, CHECK_TYPE_UNKNOWN, info_if(v->version.beyond_us, here(v, NULL)),
               "the protobuf frame holds no event type that clients know, so they drop it; send a "
               "CUSTOM event instead");
    }
}
