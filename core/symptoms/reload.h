/* A replay that leaves the chat other than the live runs did. */
#pragma once

#include "core/rules/thread.h"
#include "core/symptoms/sites.h"

struct reload_watch {
    const struct chat *chat;
    const struct thread_rules *thread;
    struct place reopened_at; /* the end of the latest run, if `is_reopened` */
    bool is_reopened;
};

/* For every event that belongs to no item. */
void reload_watch_on_event(struct reload_watch *watch, const struct event *event);
/* For a stream that has ended properly. */
void judge_reload(const struct reload_watch *watch);
