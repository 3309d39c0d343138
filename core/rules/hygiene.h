/* What is legal but unhelpful: the use of RAW and CUSTOM, and what a stream never sends. */
#pragma once

#include "core/decode/event.h"
#include "core/findings/findings.h"

struct hygiene {
    struct context *ctx;
    bool has_typed_event;
    bool has_timestamp;
    bool has_snapshot; /* of the state */
};

void on_raw(struct context *ctx, const struct event *event);
void on_custom(struct context *ctx, const struct event *event);
/* For the end of the stream. */
void judge_omissions(struct hygiene *hygiene, bool agent_had_its_chance);
