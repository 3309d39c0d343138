#include "proxy/system/progress.h"

#include "proxy/system/clock.h"
#include "proxy/system/terminal.h"

#include <inttypes.h>

#define CLEAR_LINE "\r\033[K"

enum { FIRST_DELAY = 500 * MILLISECOND, INTERVAL = 200 * MILLISECOND };

/* A process has one terminal. */
static struct {
    bool is_wanted;
    bool is_shown;
    agui_time started_at;
    agui_time due_at;
} line;

void progress_start(void) {
    line.is_wanted = terminal_is_capable(stderr);
    line.started_at = clock_now();
    line.due_at = line.started_at + FIRST_DELAY;
}

void progress_show(struct progress progress) {
    agui_time now = line.is_wanted ? clock_now() : 0;
    if (!line.is_wanted || now < line.due_at) {
        return;
    }
    line.due_at = now + INTERVAL;
    line.is_shown = true;
    fprintf(stderr, CLEAR_LINE "checking: %" PRIu64 " events in %" PRId64 " s", progress.events,
            (now - line.started_at) / SECOND);
    if (progress.total_bytes && progress.bytes <= progress.total_bytes) {
        fprintf(stderr, ", %" PRIu64 "%%", 100 * progress.bytes / progress.total_bytes);
    }
}

void progress_hide(void) {
    if (line.is_shown) {
        fputs(CLEAR_LINE, stderr);
        line.is_shown = false;
    }
}
