/* The locks of the core, for a module that has one thread. */
#pragma once

#include <sys/types.h>

/* Some versions of wasi-libc have a type of this name, and some have none. */
#define pthread_mutex_t char

static inline int no_locking(const pthread_mutex_t *mutex) {
    (void)mutex;
    return 0;
}

#define pthread_mutex_init(mutex, attributes) no_locking(mutex)
#define pthread_mutex_destroy no_locking
#define pthread_mutex_lock no_locking
#define pthread_mutex_unlock no_locking
