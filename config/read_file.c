#include "config/read_file.h"

#include "core/base/utf8.h"

#include <errno.h>
#include <stdio.h>

int read_file(const char *path, struct buffer *bytes) {
    FILE *file = fopen(path, "rbe");
    int error = errno;
    if (file) {
        char block[4096];
        size_t size = 0;
        do {
            size = fread(block, 1, sizeof block, file);
        } while (size && buffer_append(bytes, (struct slice){block, size}));
        error = ferror(file) ? errno : 0;
        fclose(file);
    }
    if (!error && bytes->status != BUFFER_OK) {
        error = bytes->status == BUFFER_FULL ? EFBIG : ENOMEM;
    }
    if (slice_starts_with(buffer_slice(bytes), SLICE(UTF8_BOM))) {
        bytes->size -= strlen(UTF8_BOM);
        memmove(bytes->data, bytes->data + strlen(UTF8_BOM), bytes->size);
    }
    return error;
}
