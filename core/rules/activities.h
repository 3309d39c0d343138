/* Activities: a copy of each one's content is kept, to see whether its deltas apply. */
#pragma once

#include "core/a2ui/a2ui.h"
#include "core/rules/messages.h"

struct activities {
    struct context *ctx;
    struct ids *ids;
    struct a2ui_rules *a2ui;
    LIST_HEAD(, activity) all;  /* owned */
    enum tree_status limit_met; /* the first that made us forget some content */
    bool thread_is_new;         /* so no earlier exchange can have made an activity */
};

/* Copies `content`. */
void activity_set(struct activities *activities, struct message *message, struct jvalue content);
void activities_clear(struct activities *activities);
void on_activity_snapshot(struct activities *activities, const struct event *event,
                          struct owner *tag);
void on_activity_delta(struct activities *activities, const struct event *event, struct owner *tag);
