#include "core/settings/settings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool settings_fail(struct core_settings *settings, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(settings->error, sizeof settings->error, format, arguments);
    va_end(arguments);
    return false;
}

/* Takes a block from malloc(), which may be NULL. */
static void *own(struct core_settings *settings, void *block) {
    void **owned =
        block ? realloc(settings->owned, (settings->owned_count + 1) * sizeof *owned) : NULL;
    if (!owned) {
        free(block);
        settings_fail(settings, "out of memory");
        return NULL;
    }
    settings->owned = owned;
    return owned[settings->owned_count++] = block;
}

void *settings_new_array(struct core_settings *settings, size_t count, size_t size) {
    return own(settings, calloc(count, size));
}

const char *settings_new_text(struct core_settings *settings, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return own(settings, size < 0 ? NULL : text);
}

bool settings_append(struct core_settings *settings, struct text_list *list, const char *text) {
    /* A list is full at each power of two. Its old array stays until core_settings_fini(). */
    size_t count = list->count;
    if ((count & (count - 1)) == 0) {
        const char **items = settings_new_array(settings, count ? 2 * count : 1, sizeof *items);
        if (!items) {
            return false;
        }
        list->items = count ? memcpy(items, list->items, count * sizeof *items) : items;
    }
    list->items[list->count++] = text;
    return true;
}

void core_settings_fini(struct core_settings *settings) {
    for (size_t i = 0; i < settings->owned_count; i++) {
        free(settings->owned[i]);
    }
    free(settings->owned);
}
