/* A snapshot that leaves nothing of what the request or an earlier snapshot put in the state. */
#pragma once

#include "core/symptoms/state_view.h"

struct erasure_hints {
    size_t request_keys;      /* how many the request's state has, without its plumbing */
    int64_t last_snapshot_at; /* in this run, or NO_EVENT */
    bool calls_overlapped;    /* so each tool may have started from the same state */
    bool follows_other_call;  /* a call came before the last snapshot, and another since */
};

size_t count_request_keys(const struct state_view *view);
/* Returns whether it reported. */
bool judge_erasure(struct context *ctx, const struct state_view *before,
                   const struct state_view *snapshot, struct erasure_hints hints);
