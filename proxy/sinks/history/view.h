/* Records of the history as they stood at one moment, to be read with no lock. For any thread. */
#pragma once

#include "proxy/sinks/history/history.h"

enum { VIEW_ID_BYTES = 256 };

struct view {
    uint64_t id;
    struct record *record;         /* held; only what no longer changes may be read */
    struct record_state state;     /* without the summary's ids, which are below */
    struct timeline_copy timeline; /* has bands only from view_find() */
    char thread_id[VIEW_ID_BYTES];
    char run_id[VIEW_ID_BYTES];
};

/* A member that is NULL or 0 lets all pass. */
struct view_filter {
    const char *route;
    agui_severity severity; /* or worse */
    bool needs_symptom;
    const agui_rule *rule;
    const char *id_part; /* of the thread's, the run's or the request's id */
};

struct view_usage {
    struct usage open;
    struct usage ended;
};

/* Fills up to `capacity` views, the newest first, and returns how many. */
size_t view_list(const struct history *history, const struct view_filter *filter,
                 struct view *views, size_t capacity, struct view_usage *usage);
bool view_find(const struct history *history, uint64_t id, struct view *view);
/* Lets go of what the two above filled in. */
void view_release(struct view *views, size_t count);
