#include "core/host/read_file.h"

#include "core/base/utf8.h"

enum { BLOCK_BYTES = 32 * 1024 };

static bool read_rest(const agui_host *host, int file, struct buffer *bytes) {
    char block[BLOCK_BYTES];
    for (int size; (size = host->read(host->user, file, block, sizeof block));) {
        if (size == AGUI_READ_AGAIN) {
            continue;
        }
        if (size < 0) {
            return false;
        }
        struct slice piece = {block, (size_t)size};
        struct slice fitting = slice_up_to(piece, bytes->limit - bytes->size);
        if (!buffer_append(bytes, fitting) ||
            !buffer_append(bytes, slice_after(piece, fitting.size))) {
            return false;
        }
    }
    return true;
}

bool read_file(const agui_host *host, const char *path, struct buffer *bytes, struct cause *cause) {
    int file = host->open(host->user, path);
    bool is_read = file >= 0 && read_rest(host, file, bytes);
    if (!is_read) {
        *cause = bytes->status == BUFFER_FULL        ? (struct cause){FILE_TOO_LARGE}
                 : bytes->status == BUFFER_NO_MEMORY ? (struct cause){"out of memory"}
                                                     : host_cause(host);
    }
    if (file >= 0) {
        host->close(host->user, file);
    }
    if (slice_starts_with(buffer_slice(bytes), SLICE(UTF8_BOM))) {
        bytes->size -= strlen(UTF8_BOM);
        memmove(bytes->data, bytes->data + strlen(UTF8_BOM), bytes->size);
    }
    return is_read;
}

agui_file_info describe_file(const agui_host *host, const char *path) {
    agui_file_info info = {0};
    return host->describe(host->user, path, &info) ? info
                                                   : (agui_file_info){.kind = AGUI_FILE_OTHER};
}
