#include "proxy/sinks/history/thread.h"

#include "proxy/sinks/history/saver.h"

enum { READER_PATIENCE = 3 * SECOND };

static void wait_until(pthread_cond_t *condition, struct history *history, agui_time time) {
    struct timespec end = {time / SECOND, time % SECOND * 1000};
    pthread_cond_timedwait(condition, &history->records->lock, &end);
}

static void *run(void *argument) {
    struct history *history = argument;
    pthread_setname_np(pthread_self(), "agui-history");
    struct saver saver = saver_new(history);
    uint32_t batches = 0;
    pthread_mutex_lock(&history->records->lock);
    for (bool is_last = false; !is_last;) {
        while (clock_now() < history->next_batch_at && !history->is_stopping &&
               history->reads_asked == history->reads_served) {
            wait_until(&history->wakes_writer, history, history->next_batch_at);
        }
        is_last = history->is_stopping;
        uint64_t reads = history->reads_asked;
        struct batch batch;
        batch_take(&batch, history, ++batches);
        bool watches_open = batch.has_any_open && history->store.database.is_file;
        history->next_batch_at = batch.now + (watches_open ? BATCH_INTERVAL : TIDY_INTERVAL);
        history->writing_since = batch.now;
        pthread_mutex_unlock(&history->records->lock);
        bool is_saved = saver_save(&saver, &batch);
        batch_release(&batch);
        pthread_mutex_lock(&history->records->lock);
        history->has_stale_rows |= !is_saved;
        if (saver.has_more_to_trim) {
            /* The pause lets a reader have the store. */
            history_thread_wake_by(history, clock_now() + MILLISECOND);
        }
        history->writing_since = 0;
        history->reads_served = is_last ? UINT64_MAX : reads;
        pthread_cond_broadcast(&history->wakes_readers);
    }
    pthread_mutex_unlock(&history->records->lock);
    saver_fini(&saver);
    return NULL;
}

bool history_thread_start(struct history *history) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&history->wakes_writer, &attributes);
    pthread_cond_init(&history->wakes_readers, &attributes);
    pthread_condattr_destroy(&attributes);
    history->next_batch_at = clock_now() + TIDY_INTERVAL;
    history->has_thread = pthread_create(&history->thread, NULL, run, history) == 0;
    return history->has_thread;
}

void history_thread_stop(struct history *history) {
    if (history->has_thread) {
        pthread_mutex_lock(&history->records->lock);
        history->is_stopping = true;
        pthread_cond_signal(&history->wakes_writer);
        pthread_mutex_unlock(&history->records->lock);
        pthread_join(history->thread, NULL);
        history->has_thread = false;
    }
}

void history_thread_wake_by(struct history *history, agui_time time) {
    if (time < history->next_batch_at) {
        history->next_batch_at = time;
        pthread_cond_signal(&history->wakes_writer);
    }
}

bool history_thread_catch_up(struct history *history, int64_t id) {
    uint64_t read = ++history->reads_asked;
    history->wanted_id = id;
    pthread_cond_signal(&history->wakes_writer);
    agui_time end =
        (history->writing_since ? history->writing_since : clock_now()) + READER_PATIENCE;
    while (history->reads_served < read && clock_now() < end) {
        wait_until(&history->wakes_readers, history, end);
    }
    return history->reads_served >= read;
}
