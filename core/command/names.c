#include "core/command/names.h"

#include <stdlib.h>
#include <string.h>

bool agui_names_add(agui_names *names, const char *name) {
    if (names->count == names->capacity) {
        char **items = realloc(names->items, (2 * names->capacity + 1) * sizeof *items);
        if (!items) {
            return false;
        }
        names->items = items;
        names->capacity = 2 * names->capacity + 1;
    }
    char *copy = strdup(name);
    if (copy) {
        names->items[names->count++] = copy;
    }
    return copy;
}

void names_fini(agui_names *names) {
    for (size_t i = 0; i < names->count; i++) {
        free(names->items[i]);
    }
    free(names->items);
}
