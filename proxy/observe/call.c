#include "proxy/observe/call.h"

/* Borrows the bytes. */
static struct fields fields_in(struct slice bytes) {
    return (struct fields){{.data = (char *)bytes.data, .size = bytes.size}};
}

static void note_lost_calls(const struct call *call, struct observer *observer) {
    observer_note_gap(observer);
    /* Before the head, that gap was the request's. A lost head may have been a stream's, and only
     * then does a gap in its body count as a skip. */
    if (call->had_response && !observer->has_response) {
        struct fields fields = fields_in(SLICE("Content-Type\0text/event-stream\0"));
        observer_response_head(observer, call->status, &fields, false, call->time);
        observer_note_gap(observer);
    }
}

void call_make(const struct call *call, struct observer *observer) {
    if (call->proxy_delay) {
        observer_proxy_delay(observer, call->proxy_delay);
    }
    if (call->follows_gap) {
        note_lost_calls(call, observer);
    }
    switch (call->kind) {
    case CALL_REQUEST_BODY:
        observer_request_body(observer, call->bytes);
        break;
    case CALL_REQUEST_END:
        observer_request_end(observer, call->time);
        break;
    case CALL_RESPONSE_HEAD: {
        struct fields fields = fields_in(call->bytes);
        observer_response_head(observer, call->status, &fields, call->has_content_length,
                               call->time);
        break;
    }
    case CALL_FEED:
        observer_feed(observer, call->bytes, call->time);
        break;
    case CALL_CATCH_UP:
        observer_catch_up(observer);
        break;
    case CALL_GAP:
        observer_note_gap(observer);
        break;
    case CALL_FINISH:
        observer_finish(observer, call->ending, call->time);
        break;
    case CALL_CLOSE:
        observer_finish(observer, call->ending, call->time);
        observer_close(observer, call->status, call->time);
        break;
    }
}
