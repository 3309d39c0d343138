/* The reader's side: records as they stood at one moment, to be read with no lock. */
#pragma once

#include "proxy/sinks/history/store.h"

enum { VIEW_ID_BYTES = 256 };

struct view {
    struct live_record *record;    /* held; only its id, start and names may be read */
    struct record_state state;     /* without `ids` */
    struct timeline_copy timeline; /* has bands only from view_find() */
    char thread_id[VIEW_ID_BYTES];
    char run_id[VIEW_ID_BYTES];
};

/* A member that is NULL or 0 lets all pass. */
struct view_filter {
    const char *route;
    agui_severity severity; /* or worse */
    const agui_rule *rule;
    const char *id_part; /* of the thread's, the run's or the request's id */
};

struct view_usage {
    struct usage open;
    struct usage closed;
};

/* Fills up to `capacity` views, the newest first, and returns how many. */
size_t view_list(struct live *live, const struct view_filter *filter, struct view *views,
                 size_t capacity, struct view_usage *usage);
bool view_find(struct live *live, uint64_t id, struct view *view);
/* Lets go of what the two above filled in. */
void view_release(struct live *live, struct view *views, size_t count);
