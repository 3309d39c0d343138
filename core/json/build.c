#include "core/json/build.h"

#include "core/base/show.h"
#include "core/base/utf8.h"

#include <stdlib.h>

json_t *bytes_to_json(struct slice bytes) {
    size_t capacity = UTF8_MAX_SIZE * bytes.size + 1;
    char *repaired = bytes.size < SIZE_MAX / UTF8_MAX_SIZE ? malloc(capacity) : NULL;
    if (!repaired) {
        return NULL;
    }
    copy_as_utf8(repaired, capacity, bytes);
    json_t *string = json_string(repaired);
    free(repaired);
    return string;
}

json_t *text_to_json(const char *text) {
    json_t *string = json_string(text);
    return string || !text ? string : bytes_to_json(slice_of(text));
}

json_t *array_with(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

json_t *object_with(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

static int append_dumped(const char *bytes, size_t size, void *out) {
    return buffer_append(out, (struct slice){bytes, size}) ? 0 : -1;
}

void append_json(struct buffer *out, json_t *value, size_t flags) {
    if (json_dump_callback(value, append_dumped, out, flags) != 0 && out->status == BUFFER_OK) {
        out->status = BUFFER_NO_MEMORY;
    }
    json_decref(value);
}
