#include "core/redact/splice.h"

/* Appends `bytes` in place of the source's next `size` bytes. */
static void pass(struct splice *splice, size_t size, struct slice bytes) {
    size_t last_inside = bytes.size ? bytes.size - 1 : 0;
    for (; splice->mark_count && *splice->marks <= splice->passed + size; splice->mark_count--) {
        size_t offset = *splice->marks - splice->passed;
        offset = offset == size ? bytes.size : offset < last_inside ? offset : last_inside;
        *splice->marks++ = splice->out.size + offset;
    }
    buffer_append(&splice->out, bytes);
    splice->passed += size;
}

static void copy_up_to(struct splice *splice, const char *end) {
    struct slice bytes = slice_between(splice->source.data + splice->passed, end);
    pass(splice, bytes.size, bytes);
}

void splice_replace(struct splice *splice, struct slice part, struct slice replacement) {
    if (!slice_equal(part, replacement)) {
        copy_up_to(splice, part.data);
        pass(splice, part.size, replacement);
        splice->has_changed = true;
    }
}

bool splice_finish(struct splice *splice) {
    if (splice->has_changed) {
        copy_up_to(splice, splice->source.data + splice->source.size);
    }
    return splice->has_changed;
}
