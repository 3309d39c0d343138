#include "proxy/cmd/check/progress.h"

#include "proxy/system/clock.h"
#include "proxy/system/terminal.h"

#include <inttypes.h>

#define CLEAR_LINE "\r\033[K"

enum { FIRST_DELAY = 500 * MILLISECOND, INTERVAL = 200 * MILLISECOND };

struct progress progress_start(void) {
    agui_time now = clock_now();
    return (struct progress){
        .is_wanted = terminal_is_capable(stderr), .started_at = now, .due_at = now + FIRST_DELAY};
}

void progress_show(struct progress *progress, uint64_t events) {
    agui_time now = progress->is_wanted ? clock_now() : 0;
    if (now < progress->due_at) {
        return;
    }
    progress->due_at = now + INTERVAL;
    progress->is_shown = true;
    fprintf(stderr, CLEAR_LINE "checking: %" PRIu64 " events in %" PRId64 " s", events,
            (now - progress->started_at) / SECOND);
    if (progress->total_bytes && progress->bytes <= progress->total_bytes) {
        fprintf(stderr, ", %" PRIu64 "%%", 100 * progress->bytes / progress->total_bytes);
    }
}

void progress_hide(struct progress *progress) {
    if (progress->is_shown) {
        fputs(CLEAR_LINE, stderr);
        progress->is_shown = false;
    }
}
