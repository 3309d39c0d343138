/* The demo's client: a thread that calls DEMO_RUNS in turn, and says which on standard error. */
#pragma once

#include "proxy/cmd/common/local_origin.h"
#include "proxy/system/terminal.h"

#include <pthread.h>

/* The caller sets the first three members. */
struct demo_client {
    char origin[LOCAL_ORIGIN_BYTES];
    const struct palette *palette;
    int stop_fd; /* see pause.h */
    bool started;
    pthread_t thread;
};

/* `client` must stay in place until demo_client_join(). */
bool demo_client_start(struct demo_client *client);

/* Waits for the thread, if it was started, to notice `stop_fd`. */
void demo_client_join(struct demo_client *client);
