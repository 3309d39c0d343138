#include "proxy/sinks/history/losses.h"

#include <inttypes.h>
#include <stdio.h>

enum { NOTICE_INTERVAL = 60 * SECOND }; /* for a fault that comes and goes */

void history_note_loss(struct history *history, enum tally tally, uint64_t count,
                       const char *cause) {
    char notice[NOTICE_BYTES];
    snprintf(notice, sizeof notice, "The history is losing exchanges: %s.", cause);
    pthread_mutex_lock(&history->records->lock);
    bool is_news = !history->fault_is_told && clock_now() >= history->quiet_until;
    if (is_news) {
        history->fault_is_told = true;
        history->quiet_until = clock_now() + NOTICE_INTERVAL;
    }
    stpcpy(history->fault, notice);
    history->lost += count;
    pthread_mutex_unlock(&history->records->lock);
    sinks_tally(history->sinks, tally, count);
    if (is_news) {
        sinks_notice(history->sinks, AGUI_SEVERITY_ERROR, "history_failed", "%s", notice);
    }
}

void history_note_success(struct history *history) {
    pthread_mutex_lock(&history->records->lock);
    bool is_news = history->fault_is_told;
    uint64_t lost = history->lost;
    *history->fault = '\0';
    history->fault_is_told = false;
    pthread_mutex_unlock(&history->records->lock);
    if (is_news) {
        sinks_notice(
            history->sinks, AGUI_SEVERITY_INFO, "history_recovered",
            "The history is being written again. It has lost %" PRIu64 " exchanges in all.", lost);
    }
}
