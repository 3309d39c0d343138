#include "core/json/pointer.h"

#include "core/base/show.h"

#include <stdarg.h>
#include <stdio.h>

bool pointer_has_stray_tilde(struct slice text) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '~' &&
            (i + 1 == text.size || (text.data[i + 1] != '0' && text.data[i + 1] != '1'))) {
            return true;
        }
    }
    return false;
}

bool pointer_is_valid(struct slice text) {
    return (text.size == 0 || text.data[0] == '/') && !pointer_has_stray_tilde(text);
}

void pointer_append(struct pointer *pointer, struct slice steps) {
    char *end = pointer->text + pointer->size;
    copy_as_utf8(end, POINTER_CAPACITY - pointer->size, steps);
    size_t added = strlen(end);
    /* The cut may fall inside an escape. */
    pointer_back(pointer, pointer->size + added - (added && end[added - 1] == '~'));
}

size_t pointer_push_key(struct pointer *pointer, struct slice key) {
    char step[POINTER_CAPACITY + 2];
    size_t size = 0;
    step[size++] = '/';
    size_t before = pointer->size;
    for (size_t i = 0; i < key.size && before + size + 2 < POINTER_CAPACITY; i++) {
        if (key.data[i] == '~' || key.data[i] == '/') {
            step[size++] = '~';
            step[size++] = key.data[i] == '~' ? '0' : '1';
        } else {
            step[size++] = key.data[i];
        }
    }
    pointer_append(pointer, (struct slice){step, size});
    return before;
}

size_t pointer_push_index(struct pointer *pointer, size_t index) {
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", index);
    return pointer_push_key(pointer, slice_of(digits));
}

void pointer_back(struct pointer *pointer, size_t size) {
    pointer->size = size;
    pointer->text[size] = '\0';
}

struct pointer pointer_format(const char *format, ...) {
    struct pointer pointer;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pointer.text, sizeof pointer.text, format, arguments);
    va_end(arguments);
    pointer.size = strlen(pointer.text);
    return pointer;
}

struct slice pointer_unescape(struct slice step, char *out) {
    size_t size = 0;
    for (size_t i = 0; i < step.size; i++) {
        char c = step.data[i];
        if (c == '~' && i + 1 < step.size && (step.data[i + 1] == '0' || step.data[i + 1] == '1')) {
            c = step.data[++i] == '0' ? '~' : '/';
        }
        out[size++] = c;
    }
    return (struct slice){out, size};
}
