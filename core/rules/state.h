/* The shared state: a copy is kept, to see whether each delta applies to it. */
#pragma once

#include "core/rules/patches.h"

enum state_knowledge { STATE_NEVER_SET, STATE_FROM_REQUEST, STATE_FROM_STREAM, STATE_LOST };

struct shared_state {
    struct context *ctx;
    struct document document; /* owned; state_lose() frees it */
    enum state_knowledge knowledge;
    bool has_deltas; /* since the run's start or the last snapshot */
    /* Unless it is NULL, this is told while the document is still the one to be replaced. */
    void (*before_snapshot)(void *watcher);
    void *watcher;
};

/* Copies `value`. */
void state_adopt(struct shared_state *state, struct jvalue value, enum state_knowledge knowledge);
/* Deltas go unapplied until the next snapshot. */
void state_lose(struct shared_state *state);
/* The same, after a payload that may have been meant to change it. 0.x goes on as before. */
void state_doubt(struct shared_state *state);
/* As if no request or snapshot had given one. */
void state_reset(struct shared_state *state);
void on_state_snapshot(struct shared_state *state, const struct event *event);
void on_state_delta(struct shared_state *state, const struct event *event);
