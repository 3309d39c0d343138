#include "proxy/cmd/mock/collection.h"

#include "core/base/table.h"

#include <stdlib.h>

void saved_exchange_fini(struct saved_exchange *recorded) {
    free(recorded->name);
    free(recorded->method);
    free(recorded->path);
    buffer_fini(&recorded->body);
    script_fini(&recorded->script);
    *recorded = (struct saved_exchange){0};
}

static bool make_room(struct collection *collection) {
    if (collection->count < collection->capacity) {
        return true;
    }
    size_t capacity = 2 * collection->capacity + 1;
    struct saved_exchange *items = reallocarray(collection->items, capacity, sizeof *items);
    if (items) {
        collection->items = items;
        collection->capacity = capacity;
    }
    return items;
}

bool collection_add(struct collection *collection, struct saved_exchange *recorded) {
    if (!recorded->name || recorded->body.status || recorded->script.has_failed ||
        !make_room(collection)) {
        saved_exchange_fini(recorded);
        return false;
    }
    recorded->order.position = collection->count;
    collection->items[collection->count++] = *recorded;
    *recorded = (struct saved_exchange){0};
    return true;
}

static int compare_order(const void *one, const void *other) {
    const struct saved_exchange *a = one;
    const struct saved_exchange *b = other;
    if (a->order.group != b->order.group) {
        return a->order.group < b->order.group ? -1 : 1;
    }
    if (a->order.unix_us != b->order.unix_us) {
        return a->order.unix_us < b->order.unix_us ? -1 : 1;
    }
    return (a->order.position > b->order.position) - (a->order.position < b->order.position);
}

bool collection_finish(struct collection *collection) {
    qsort(collection->items, collection->count, sizeof *collection->items, compare_order);
    struct table threads = {0};
    bool has_room = true;
    for (size_t i = 0; has_room && i < collection->count; i++) {
        struct saved_exchange *recorded = &collection->items[i];
        const struct question *question = &recorded->question;
        struct entry probe = table_probe(&(struct hash_key){0}, 0, BYTES_OF(question->thread));
        recorded->opens_thread = recorded->answers_runs && !table_find(&threads, &probe);
        if (recorded->opens_thread && question->thread) {
            has_room = table_add(&threads, &probe, sizeof probe);
        }
    }
    table_fini(&threads, NULL);
    return has_room;
}

void collection_fini(struct collection *collection) {
    for (size_t i = 0; i < collection->count; i++) {
        saved_exchange_fini(&collection->items[i]);
    }
    free(collection->items);
}
