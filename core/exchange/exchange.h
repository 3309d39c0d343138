/* The inside of agui_validator: one exchange, from the request's first byte to the summary. */
#pragma once

#include "core/decode/decompress.h"
#include "core/decode/layout.h"
#include "core/dispatch/dispatch.h"
#include "core/symptoms/browser.h"
#include "core/symptoms/refusal.h"

enum request_stage {
    REQUEST_GATHERING,
    REQUEST_CLOSED, /* it has been judged, or is no JSON object */
    REQUEST_UNREAD, /* a limit kept us from judging it */
};

struct request {
    enum request_stage stage;
    struct request_head head;
    bool has_ended; /* all of it has been sent, whatever its stage */
    enum skip_reason why_unread;
    fingerprint unread_thread; /* 0 unless the part that did come names it */
    struct decompressor *decompressor;
    struct buffer body;
};

/* What agui_validator_feed_quickly() has left for later: a payload and the bytes that follow it,
 * or of a compressed body only bytes. */
struct deferred {
    bool is_allowed; /* during that call */
    bool is_due;
    uint64_t findings_before; /* the count when that call began */
    struct payload payload;   /* its text is in the framer, or at the start of `bytes` */
    struct buffer bytes;
    size_t rest_at; /* where the bytes that follow it begin */
};

struct body {
    struct decompressor *decompressor;
    struct framer framer;
    struct layout layout;
    struct buffer json;            /* of a protobuf frame */
    const struct payload *payload; /* while it is being judged */
    uint64_t bare_lines;           /* before the exchange was recognised */
    bool may_be_a2ui;              /* a limit hid what would have told */
    bool truncated;
    struct deferred deferred;
};

struct agui_validator {
    struct context ctx;
    struct body body;
    struct groups groups;
    struct request request;
    struct response_head head;
    struct browser_headers browser; /* until it is known whether the exchange is AG-UI */
    struct refusal_watch refusal;
    bool finished;
    struct buffer early_encoding; /* with its NUL, while the head waits for the request's end */
};

/* Whether it went unread, and nothing shows it to be some other kind of upload. */
static inline bool request_may_hide_run(const struct request *request) {
    const struct request_head *head = &request->head;
    return request->stage == REQUEST_UNREAD &&
           (request->unread_thread || !head->known || (head->is_post && head->is_json));
}

static inline enum skip_reason decompress_skip_reason(enum decompress_status status) {
    return status == DECOMPRESS_UNSUPPORTED ? SKIP_UNSUPPORTED_ENCODING
           : status == DECOMPRESS_CORRUPT   ? SKIP_CORRUPT_ENCODING
           : status == DECOMPRESS_TOO_LARGE ? SKIP_EXPANSION
                                            : SKIP_NO_MEMORY;
}
