/* The exchanges that the mock agent can answer with, in order. */
#pragma once

#include "proxy/cmd/mock/question.h"
#include "proxy/cmd/mock/script.h"

/* It owns its texts and its script until saved_exchange_fini(). */
struct saved_exchange {
    char *name;   /* of the file and the entry, or of the rule */
    char *method; /* NULL if the request was not recorded */
    char *path;
    struct buffer body;
    struct question question; /* read from the three above */
    struct script script;

    bool answers_runs;
    bool is_reusable;  /* it may be next in order again, on one thread */
    bool opens_thread; /* no earlier run has its thread's id */
    struct {
        size_t group; /* exchanges are sorted only within one */
        int64_t unix_us;
        size_t position;
    } order;
};

void saved_exchange_fini(struct saved_exchange *recorded);

/* Zeroed, it is empty. It does not change once collection_finish() has been called. */
struct collection {
    struct saved_exchange *items;
    size_t count;
    size_t capacity;
};

/* Takes what `recorded` owns, and zeroes it. False when out of memory, now or while it was made. */
bool collection_add(struct collection *collection, struct saved_exchange *recorded);
/* Sorts the exchanges, and finds those that open a thread. False when out of memory. */
bool collection_finish(struct collection *collection);
void collection_fini(struct collection *collection);
