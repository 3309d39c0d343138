#include "core/rules/transport.h"

#include "core/base/utf8.h"

enum { HTTP_OK = 200, HTTP_BAD_REQUEST = 400, HTTP_BAD_GATEWAY = 502 };

struct response_head response_head_read(int status, const char *content_type) {
    enum media_type type = media_type_of(content_type);
    /* The client compares the protobuf type as a whole string, and otherwise reads SSE. */
    bool is_right = type == MEDIA_SSE || type == MEDIA_NDJSON ||
                    slice_is(slice_trim(slice_of(content_type)), MEDIA_TYPE_PROTOBUF);
    struct response_head head = {
        .known = true, .type_is_wrong = !is_right, .status = status, .media_type = type};
    copy_as_utf8(head.content_type, sizeof head.content_type, slice_of(content_type));
    return head;
}

bool status_may_blame_request(int status) {
    static const int blameless[] = {401, 402, 403, 407, 408, 421, 423, 425, 429, 451};
    for (size_t i = 0; i < COUNT_OF(blameless); i++) {
        if (status == blameless[i]) {
            return false;
        }
    }
    return status >= HTTP_BAD_REQUEST && status < HTTP_BAD_GATEWAY;
}

void judge_request_head(struct context *ctx, const struct request_head *head) {
    const char *fault = !head->is_post       ? "is no POST"
                        : !head->is_json     ? "has a Content-Type other than application/json"
                        : !head->accepts_sse ? "has an Accept that excludes " MEDIA_TYPE_SSE
                                             : NULL;
    if (head->known && fault) {
        report(ctx, CHECK_REQUEST_HEAD_WRONG, whole_stream(),
               "the request %s; POST application/json, and accept " MEDIA_TYPE_SSE, fault);
    }
}

bool judge_response_head(struct context *ctx, const struct response_head *head,
                         const struct request_head *request, bool holds_no_events) {
    struct shown type = show(slice_of(head->content_type));
    const char *sent = head->content_type[0] ? type.text : "missing";
    bool is_protobuf = head->media_type == MEDIA_PROTOBUF;
    if (head->type_is_wrong && holds_no_events && !is_protobuf) {
        report(ctx, CHECK_BODY_NOT_EVENTS, whole_stream(),
               "the response holds no events, and its Content-Type is %s; check that this path "
               "reaches the agent, and not a page or a login",
               sent);
        return false;
    }
    if (head->type_is_wrong) {
        report(ctx, CHECK_CONTENT_TYPE_WRONG, whole_stream(), "the Content-Type is %s; send %s",
               sent, is_protobuf ? "exactly " MEDIA_TYPE_PROTOBUF : MEDIA_TYPE_SSE);
    }
    if (request->known && ((is_protobuf && !request->accepts_protobuf) ||
                           (head->media_type == MEDIA_NDJSON && !request->accepts_ndjson))) {
        report(ctx, CHECK_FORMAT_NOT_ACCEPTED, whole_stream(),
               "the response is %s, which the request's Accept does not admit; answer with %s",
               type.text, MEDIA_TYPE_SSE);
    }
    if (head->known && head->status != HTTP_OK && !holds_no_events) {
        report(ctx, CHECK_EVENTS_UNDER_ODD_SUCCESS, whole_stream(),
               "the events come under status %d; send 200", head->status);
    }
    return true;
}

void judge_events_under_error(struct context *ctx, const struct response_head *head) {
    report(ctx, CHECK_EVENTS_UNDER_ERROR_STATUS, whole_stream(),
           "the events come under status %d, so clients never read them; refuse with no stream, or "
           "send 200 and a RUN_ERROR",
           head->status);
}

void judge_undecodable_body(struct context *ctx) {
    report(ctx, CHECK_BODY_DOES_NOT_DECODE, whole_stream(),
           "the body does not decode as its Content-Encoding says, so clients fail %s; if a relay "
           "unpacks the body, have it drop that header too",
           ctx->summary.events ? "in the middle of the stream" : "before the first event");
}

void judge_bare_line(struct context *ctx) {
    report(ctx, CHECK_DATA_PREFIX_MISSING, is_0x(ctx) ? whole_stream() : once(whole_stream()),
           "a line of JSON has no 'data:' before it, so clients ignore it; write each event as "
           "'data: ', the JSON and a blank line");
}

void judge_joined_frames(struct context *ctx) {
    if (ctx->stage == STAGE_EVENTS) {
        report(
            ctx, CHECK_CR_BETWEEN_FRAMES, once(here(NULL)),
            "lines end in CR or CRLF, so clients read this frame and the next as one and fail to "
            "parse it; end lines with LF alone");
    }
}

void judge_frame_size(struct context *ctx, enum framing framing, const struct payload *payload) {
    size_t size = payload->dropped_units;
    if (framing == FRAMING_SSE) {
        size = strlen("data: ") + (size ? size : utf8_count_utf16_units(payload->text));
    } else if (framing == FRAMING_PROTOBUF) {
        size = size ? size : payload->text.size;
    } else {
        return;
    }
    if (ctx->stage == STAGE_EVENTS && size > CLIENT_MAX_FRAME) {
        report(ctx, CHECK_FRAME_TOO_LARGE, here(NULL),
               "the frame is %.1f MiB, and the official client gives up past 10; send deltas, or "
               "refer to large data by URL",
               (double)size / (1 << 20));
    }
}

void judge_undecoded_frame(struct context *ctx, const char *cause) {
    if (cause) {
        report(ctx, CHECK_PROTOBUF_MALFORMED, here(NULL),
               "the protobuf frame is no Event: %s; encode events with an official encoder", cause);
    } else {
        report(ctx, CHECK_TYPE_UNKNOWN, info_if(ctx->version.is_unsupported, here(NULL)),
               "the protobuf frame holds no event type that clients know, so they drop it; send a "
               "CUSTOM event instead");
    }
}

void judge_non_object(struct context *ctx, const struct event *event, struct slice text,
                      enum framing framing) {
    const struct scan_result *scan = &event->scan;
    if (slice_trim(text).size == 0) {
        report(ctx, CHECK_PAYLOAD_NOT_JSON, here(NULL),
               "the frame's data is empty; send a comment line as a keepalive instead");
    } else if (framing == FRAMING_LINES && ctx->summary.events == 1 &&
               slice_trim(text).data[0] == '[') {
        report(ctx, CHECK_PAYLOAD_NOT_JSON, here(NULL),
               "the stream is a JSON array; write one event per line, or pass the parsed list");
    } else if (text.size > 1 && memchr(text.data, '\0', 2)) {
        report(ctx, CHECK_PAYLOAD_NOT_JSON, here(NULL),
               "the payload is UTF-16 or binary; encode it as UTF-8");
    } else if (scan->status == SCAN_OK) {
        report(ctx, CHECK_PAYLOAD_NOT_JSON, here(NULL), "the payload is %s, not an object; %s",
               jkind_name(scan->value.kind),
               scan->value.kind == J_STRING ? "serialise each event once, not twice"
                                            : "send one event object per frame");
    } else if (scan->status == SCAN_CUT_SHORT) {
        report(ctx, CHECK_PAYLOAD_NOT_JSON, here(NULL),
               "the payload stops after %zu bytes, before its JSON is complete; send each event "
               "whole, in one frame",
               text.size);
    } else {
        report(ctx, CHECK_PAYLOAD_NOT_JSON, here(NULL),
               "the payload is not JSON from byte %zu on; send exactly one JSON object per frame, "
               "and nothing else",
               scan->error_offset);
    }
}

void judge_invalid_utf8(struct context *ctx) {
    report(ctx, CHECK_INVALID_UTF8, once_per_identity(here(NULL)),
           "the payload is not valid UTF-8, so its text arrives garbled; encode it as UTF-8, "
           "and cut text only between characters");
}

static const char UTF16_ADVICE[] =
    "the stream is UTF-16, in which clients find no event; encode it as UTF-8";

void judge_last_frame(struct context *ctx, const struct framer *framer, enum frame_tail tail) {
    if (tail == TAIL_OPEN_EVENT) {
        report(ctx, CHECK_LAST_FRAME_UNTERMINATED,
               info_if(ctx->source == AGUI_SOURCE_RECORDING && !is_0x(ctx), whole_stream()),
               "the last frame has no blank line after it, so standard SSE parsers lose it; end "
               "every frame with two LF");
    } else if (tail == TAIL_OPEN_DATA ||
               (tail == TAIL_CUT && framer->framing != FRAMING_PROTOBUF)) {
        report(ctx, CHECK_FRAME_CUT, whole_stream(), "%s",
               framer->has_utf16_bom ? UTF16_ADVICE
                                     : "the body ends in the middle of a frame; finish writing "
                                       "before closing the response");
    }
}

void judge_line_endings(struct context *ctx, const struct framer *framer) {
    if (framer->framing == FRAMING_SSE && framer->sse.saw_cr &&
        !was_raised(ctx, CHECK_CR_BETWEEN_FRAMES)) {
        report(ctx, CHECK_CR_ELSEWHERE, whole_stream(),
               "some lines end in CR or CRLF; end every line with LF alone");
    }
}

void judge_empty_body(struct context *ctx, const struct framer *framer) {
    bool is_explained =
        was_raised(ctx, CHECK_DATA_PREFIX_MISSING) || was_raised(ctx, CHECK_FRAME_CUT);
    if (ctx->summary.events == 0 && !ctx->summary.replay && !is_explained) {
        report(ctx, CHECK_STREAM_EMPTY, whole_stream(), "%s",
               framer->has_utf16_bom
                   ? UTF16_ADVICE
                   : "the stream ended with no event at all; send RUN_STARTED and a terminal "
                     "event, or refuse with an error status");
    }
}
