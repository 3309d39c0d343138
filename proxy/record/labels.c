#include "proxy/record/labels.h"

#include <stdio.h>
#include <string.h>

void labels_init(struct labels *labels) {
    pthread_mutex_init(&labels->lock, NULL);
    labels->free_for_paths = MAX_PATH_LABELS;
    labels->free_for_names = MAX_NAME_LABELS;
    memcpy(labels->names[0], OTHER_ROUTE, sizeof OTHER_ROUTE);
    labels->count = 1;
}

static size_t look_up(const struct labels *labels, const char *name) {
    size_t label = labels->count - 1;
    while (label && strcmp(labels->names[label], name) != 0) {
        label--;
    }
    return label;
}

static size_t add(struct labels *labels, const char *name, size_t *free_labels) {
    pthread_mutex_lock(&labels->lock);
    size_t label = look_up(labels, name);
    if (!label && *free_labels) {
        --*free_labels;
        label = labels->count;
        snprintf(labels->names[label], sizeof labels->names[label], "%s", name);
        labels->count++;
    }
    pthread_mutex_unlock(&labels->lock);
    return label;
}

size_t label_for_path(struct labels *labels, const char *path, bool may_add) {
    size_t label = look_up(labels, path);
    if (label || !may_add || strlen(path) > MAX_LABEL_BYTES) {
        return label;
    }
    return add(labels, path, &labels->free_for_paths);
}

size_t label_for_name(struct labels *labels, const char *name) {
    return add(labels, name, &labels->free_for_names);
}
