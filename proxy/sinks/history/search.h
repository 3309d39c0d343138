/* Finds the exchanges that pass a filter, in a time that does not grow with the history. */
#pragma once

#include <agui/validate.h>

struct sql;

enum { MAX_LISTED = 200 };

/* A member that is NULL or 0 lets all pass, but for the three times. Texts are borrowed. */
struct history_filter {
    const char *route;      /* or the path */
    agui_severity severity; /* or worse */
    bool lets_failed_pass;  /* whatever `severity` says */
    bool needs_symptom;
    bool needs_problem;
    bool needs_open;
    const agui_rule *rule;
    const char *outcome;
    const char *thread_id;
    const char *id_part; /* of a thread's, a run's, the request's or the trace's id */

    /* In microseconds since 1970. An exchange passes if it was open at any moment between the first
     * two, and began before the third. */
    int64_t since;
    int64_t until;
    int64_t before;
};

#define FILTER_OF_ALL ((struct history_filter){.until = INT64_MAX, .before = INT64_MAX})

struct found {
    size_t count;
    int64_t next; /* as `before`, it finds more; 0 if there are none */
    /* The newest first. The rest of the room is for the search's own use. */
    int64_t ids[2 * (MAX_LISTED + 1)];
};

/* A part of an id is looked for among `window` exchanges. */
void search_history(struct sql *sql, const struct history_filter *filter, int64_t window,
                    struct found *found);
