#include "core/readers/signs.h"

const char *find_text_fault(struct slice start) {
    static const struct {
        const char *magic;
        const char *fault;
    } signs[] = {
        {"\xFF\xFE", "it is UTF-16 or UTF-32; save it as UTF-8"},
        {"\xFE\xFF", "it is UTF-16; save it as UTF-8"},
        {GZIP_MAGIC, "it is compressed with gzip; unpack it, or pipe it through zcat"},
        {"\x28\xB5\x2F\xFD", "it is compressed with zstd; unpack it, or pipe it through zstdcat"},
        {"PK\x03\x04", "it is a zip archive; unpack it"},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (slice_starts_with(start, slice_of(signs[i].magic))) {
            return signs[i].fault;
        }
    }
    struct slice magic = slice_up_to(start, MAGIC_BYTES);
    return memchr(magic.data, '\0', magic.size)
               ? "it is UTF-16 or binary; save text as UTF-8, and protobuf with its head (curl -i)"
               : NULL;
}

bool is_sse_line(struct slice line) {
    static const char *const starts[] = {"data:", ":", "event:", "id:", "retry:"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (slice_starts_with(line, slice_of(starts[i]))) {
            return true;
        }
    }
    return false;
}
