#include "config/read_file.h"

#include "core/base/utf8.h"

#include <errno.h>

int read_open_file(FILE *file, struct buffer *bytes) {
    char block[4096];
    size_t size = 0;
    do {
        size = fread(block, 1, sizeof block, file);
    } while (size && buffer_append(bytes, (struct slice){block, size}));
    int error = ferror(file) ? errno : 0;
    if (!error && bytes->status != BUFFER_OK) {
        error = bytes->status == BUFFER_FULL ? EFBIG : ENOMEM;
    }
    if (slice_starts_with(buffer_slice(bytes), SLICE(UTF8_BOM))) {
        bytes->size -= strlen(UTF8_BOM);
        memmove(bytes->data, bytes->data + strlen(UTF8_BOM), bytes->size);
    }
    return error;
}

int read_file(const char *path, struct buffer *bytes) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return errno;
    }
    int error = read_open_file(file, bytes);
    fclose(file);
    return error;
}
