#include "core/symptoms/state.h"

void state_watch_on_request(struct state_watch *watch, struct jvalue messages,
                            struct jvalue state) {
    (void)watch, (void)messages, (void)state;
}

void state_watch_on_event(struct state_watch *watch, const struct event *event) {
    watch->has_changed |= event->type == EVENT_STATE_SNAPSHOT || event->type == EVENT_STATE_DELTA;
}

void state_watch_on_unread_event(struct state_watch *watch, enum event_type type) {
    watch->has_changed |= type == EVENT_STATE_SNAPSHOT || type == EVENT_STATE_DELTA;
}

void state_watch_fini(struct state_watch *watch) {
    (void)watch;
}
