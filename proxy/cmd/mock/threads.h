/* How far each live conversation thread has got. Any OS thread may call threads_advance(). */
#pragma once

#include "proxy/cmd/mock/match.h"

#include <pthread.h>

enum { MAX_ID_BYTES = 1024, REMEMBERED_THREADS = 1024, REMEMBERED_RUNS = 16 };

struct played_run {
    const struct saved_exchange *recorded; /* NULL if there was no such run */
    size_t live_id_size;
    char live_id[MAX_ID_BYTES];
};

struct thread_runs {
    struct played_run latest_first[REMEMBERED_RUNS];
};

/* Start from calloc() and pthread_mutex_init(). It points into the collection. */
struct threads {
    pthread_mutex_t lock;
    const struct saved_exchange *last_opening;
    uint64_t requests;
    struct {
        fingerprint id;
        uint64_t last_request; /* 0 while it is free */
    } slots[REMEMBERED_THREADS];
    struct thread_runs runs[REMEMBERED_THREADS]; /* apart, so that unused ones take no memory */
};

/* Chooses the answer, and notes it if the request is a run. `earlier` gets the thread's runs before
 * this one. `run_id` has at most MAX_ID_BYTES. The thread that was quiet longest makes room. */
struct match threads_advance(struct threads *threads, const struct collection *collection,
                             const struct question *live, struct slice run_id,
                             struct thread_runs *earlier);
