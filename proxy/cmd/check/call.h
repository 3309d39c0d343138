/* One request that `check` sends to a URL, and what came of it. */
#pragma once

#include "core/readers/inspection.h"

/* It borrows all that it points to. */
struct call {
    const char *url;
    struct slice body; /* absent for a preflight */

    /* The rest is for a request of a scenario. */
    const char *name;         /* for reports */
    const char *page_origin;  /* if it is to look like a browser's */
    agui_threads *threads;    /* with these, the conversation is kept too */
    const bool *should_leave; /* is read after each piece of the response */
};

struct reply {
    int status; /* 0 if none came */
    agui_outcome outcome;
    char fault[FAILURE_BYTES]; /* why there was no stream to check; empty if there was */
    char *conversation;        /* as JSON, for agui_string_free(); or NULL */
};
