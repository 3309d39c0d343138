#include "core/base/field_list.h"

void fields_fini(struct fields *fields) {
    buffer_fini(&fields->bytes);
}

static bool append_terminated(struct buffer *bytes, struct slice text) {
    return buffer_append(bytes, text) && buffer_append(bytes, SLICE("\0"));
}

bool fields_add(struct fields *fields, struct slice name, struct slice value) {
    size_t size = fields->bytes.size;
    if (append_terminated(&fields->bytes, name) &&
        append_terminated(&fields->bytes, slice_trim(value))) {
        return true;
    }
    fields->bytes.size = size;
    return false;
}

bool fields_unfold(struct fields *fields, struct slice line) {
    line = slice_trim(line);
    if (fields->bytes.size == 0 || !buffer_reserve(&fields->bytes, line.size + 1)) {
        return false;
    }
    fields->bytes.data[fields->bytes.size - 1] = ' ';
    return append_terminated(&fields->bytes, line);
}

bool fields_next(const struct fields *fields, struct field *cursor) {
    struct slice all = buffer_slice(&fields->bytes);
    const char *name = cursor->name ? strchr(cursor->value, '\0') + 1 : all.data;
    if (name == all.data + all.size) {
        return false;
    }
    *cursor = (struct field){name, strchr(name, '\0') + 1};
    return true;
}

bool field_is(struct field field, const char *name) {
    /* Most names differ in their first letter, and a head is searched many times. */
    return (*field.name | 0x20) == (*name | 0x20) && strcasecmp(field.name, name) == 0;
}

const char *fields_get(const struct fields *fields, const char *name) {
    for (struct field field = {0}; fields_next(fields, &field);) {
        if (field_is(field, name)) {
            return field.value;
        }
    }
    return NULL;
}

struct field_value fields_value(const struct fields *fields, const char *name) {
    const char *first = NULL;
    bool is_repeated = false;
    struct buffer joined = buffer_with_limit(SIZE_MAX);
    for (struct field field = {0}; fields_next(fields, &field);) {
        if (!field_is(field, name)) {
            continue;
        }
        if (first) {
            buffer_append(&joined, is_repeated ? SLICE("") : slice_of(first));
            buffer_append(&joined, SLICE(", "));
            buffer_append(&joined, slice_of(field.value));
            is_repeated = true;
        } else {
            first = field.value;
        }
    }
    if (is_repeated && buffer_append(&joined, SLICE("\0"))) {
        return (struct field_value){.text = joined.data, .joined = joined.data};
    }
    buffer_fini(&joined);
    return (struct field_value){.text = first, .is_partial = is_repeated};
}
