/* Whether the state keeps what was put there. */
#pragma once

#include "core/rules/items.h"
#include "core/rules/state.h"
#include "core/rules/thread.h"

struct state_watch {
    struct context *ctx;
    struct shared_state *state;
    const struct items *items;
    struct thread_rules *thread;
    bool has_changed; /* the state is, or was, other than the request's; or that is not known */
};

void state_watch_on_request(struct state_watch *watch, struct jvalue messages, struct jvalue state);
/* For each event that belongs to no item, once the rules have applied it. */
void state_watch_on_event(struct state_watch *watch, const struct event *event);
void state_watch_on_unread_event(struct state_watch *watch, enum event_type type);
void state_watch_fini(struct state_watch *watch);
