/* Turns a run into SSE frames, at the pace of a model. */
#pragma once

#include "core/base/buffer.h"
#include "proxy/cmd/demo/runs.h"

#include <jansson.h>

struct playback {
    const struct demo_run *run;
    json_t *input; /* the request, with a string threadId and runId; borrowed */
    int stop_fd;
    size_t played;
};

enum playback_result { PLAYBACK_FRAME, PLAYBACK_END, PLAYBACK_BROKEN };

/* Blocks until the next event is due, and appends its frame to `out`. */
enum playback_result playback_next(struct playback *playback, struct buffer *out);
