/* The names under which exchanges are counted and logged. They are numbered, and bounded so that
 * metrics are. A name is never taken back, so it lives as long as the labels. For any thread. */
#pragma once

#include "core/transcript/capture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Label 0 is OTHER_ROUTE, which all share that got none of their own. */
enum {
    MAX_PATH_LABELS = 100,
    MAX_NAME_LABELS = 200, /* for names from the config file, over all reloads */
    MAX_LABELS = 1 + MAX_PATH_LABELS + MAX_NAME_LABELS,
};

struct labels {
    pthread_mutex_t lock; /* for adding a name, which the count then publishes */
    size_t free_for_paths;
    size_t free_for_names;
    atomic_size_t count;
    char names[MAX_LABELS][MAX_LABEL_BYTES + 1];
};

/* `labels` is zeroed, and needs no cleaning up. */
void labels_init(struct labels *labels);

/* `path` is printable ASCII. If it has no label yet, it gets one only with `may_add`. */
size_t label_for_path(struct labels *labels, const char *path, bool may_add);
/* For a configured name, which no path can equal. */
size_t label_for_name(struct labels *labels, const char *name);
