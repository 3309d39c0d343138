/* The heads of the request and the response, and the framing of the body. */
#pragma once

#include "core/decode/event.h"
#include "core/decode/media_type.h"
#include "core/findings/findings.h"

/* The official client gives up on a larger frame. */
enum { CLIENT_MAX_FRAME = 10 << 20 };

struct request_head {
    bool known;
    bool is_post;
    bool is_options;
    bool is_json;
    bool accepts_sse;
    bool accepts_ndjson;
    bool accepts_protobuf;
};

struct response_head {
    bool known;
    bool type_is_wrong;
    int status;
    enum media_type media_type;
    char content_type[64];
};

struct response_head response_head_read(int status, const char *content_type);

/* False for success, and for errors that are about who asks, how often, or the agent's health. */
bool status_may_blame_request(int status);

void judge_request_head(struct context *ctx, const struct request_head *head);
/* Returns false if the body is something else than events, and not worth reading on. */
bool judge_response_head(struct context *ctx, const struct response_head *head,
                         const struct request_head *request, bool holds_no_events);
void judge_events_under_error(struct context *ctx, const struct response_head *head);

void judge_undecodable_body(struct context *ctx);
void judge_bare_line(struct context *ctx);
void judge_joined_frames(struct context *ctx);
void judge_frame_size(struct context *ctx, enum framing framing, const struct payload *payload);
/* `cause` is NULL for a frame that is well formed but of no known type. */
void judge_undecoded_frame(struct context *ctx, const char *cause);
void judge_non_object(struct context *ctx, const struct event *event, struct slice text,
                      enum framing framing);
void judge_invalid_utf8(struct context *ctx);

/* For the end of the body. */
void judge_last_frame(struct context *ctx, const struct framer *framer, enum frame_tail tail);
void judge_line_endings(struct context *ctx, const struct framer *framer);
void judge_empty_body(struct context *ctx, const struct framer *framer);
