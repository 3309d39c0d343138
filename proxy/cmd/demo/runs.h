/* What the demo's agent says, as data. */
#pragma once

#include <stddef.h>

enum demo_delivery {
    DEMO_STREAMED,
    DEMO_CRLF,     /* lines end in CRLF */
    DEMO_DROPPED,  /* the connection breaks after the last event */
    DEMO_BUFFERED, /* nothing is sent until everything is ready */
};

/* `fields` are the event's JSON members, with ' standing for ". The agent adds the timestamp, and
 * to RUN_STARTED and RUN_FINISHED the ids of the request. */
struct demo_event {
    const char *type;
    const char *fields;
};

struct demo_run {
    const char *path;
    const char *story;
    enum demo_delivery delivery;
    const struct demo_event *events; /* ended by one with no type */
};

extern const struct demo_run DEMO_RUNS[];
extern const size_t DEMO_RUN_COUNT;
