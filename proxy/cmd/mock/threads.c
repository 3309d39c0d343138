#include "proxy/cmd/mock/threads.h"

static bool is_slot_of(const struct threads *threads, size_t slot, fingerprint id) {
    return threads->slots[slot].last_request && threads->slots[slot].id == id;
}

/* The thread's own, or else the one to give up. */
static size_t find_slot(const struct threads *threads, fingerprint id) {
    size_t oldest = 0;
    for (size_t slot = 0; slot < REMEMBERED_THREADS; slot++) {
        if (is_slot_of(threads, slot, id)) {
            return slot;
        }
        if (threads->slots[slot].last_request < threads->slots[oldest].last_request) {
            oldest = slot;
        }
    }
    return oldest;
}

static void note_run(struct thread_runs *runs, const struct thread_runs *earlier,
                     const struct saved_exchange *recorded, struct slice id) {
    struct played_run *latest = runs->latest_first;
    memcpy(latest + 1, earlier->latest_first, (REMEMBERED_RUNS - 1) * sizeof *latest);
    *latest = (struct played_run){recorded, .live_id_size = id.size};
    if (id.size) {
        memcpy(latest->live_id, id.data, id.size);
    }
}

struct match threads_advance(struct threads *threads, const struct collection *collection,
                             const struct question *live, struct slice run_id,
                             struct thread_runs *earlier) {
    pthread_mutex_lock(&threads->lock);
    size_t slot = find_slot(threads, live->thread);
    bool is_new = !is_slot_of(threads, slot, live->thread);
    *earlier = is_new ? (struct thread_runs){0} : threads->runs[slot];
    struct match match = match_find(
        collection, live,
        (struct progress_so_far){earlier->latest_first[0].recorded, threads->last_opening});
    if (match.recorded && question_is_run(live)) {
        threads->slots[slot].id = live->thread;
        threads->slots[slot].last_request = ++threads->requests;
        note_run(&threads->runs[slot], earlier, match.recorded, run_id);
        threads->last_opening = is_new ? match.recorded : threads->last_opening;
    }
    pthread_mutex_unlock(&threads->lock);
    return match;
}
