/* One line on standard error that shows long work going on. Only a terminal gets it. */
#pragma once

#include <agui/validate.h>

struct progress {
    bool is_wanted;
    bool is_shown;
    agui_time started_at;
    agui_time due_at;
    uint64_t bytes;
    uint64_t total_bytes; /* 0 if unknown */
};

struct progress progress_start(void);
/* Cheap enough to call for every read. */
void progress_show(struct progress *progress, uint64_t events);
/* Call it before anything else is printed. */
void progress_hide(struct progress *progress);
