#include "support/memory_host.h"

static bool give_zeros(void *user, void *bytes, size_t size) {
    (void)user;
    memset(bytes, 0, size);
    return true;
}

static bool print(void *user, agui_stream stream, const char *text, size_t size) {
    (void)user, (void)stream, (void)text, (void)size;
    return true;
}

static bool flush(void *user) {
    (void)user;
    return true;
}

static bool describe(void *user, const char *path, agui_file_info *info) {
    (void)user, (void)path;
    info->kind = AGUI_FILE_REGULAR;
    return true;
}

static int open_file(void *user, const char *path) {
    (void)user, (void)path;
    return 0;
}

static int read_some(void *user, int number, void *bytes, int capacity) {
    (void)number;
    struct memory_file *file = user;
    struct slice piece =
        slice_up_to(file->unread, cutter_next_size(&file->cutter, (size_t)capacity));
    if (piece.size) {
        memcpy(bytes, piece.data, piece.size);
    }
    file->unread = slice_after(file->unread, piece.size);
    return (int)piece.size;
}

static void close_file(void *user, int number) {
    (void)user, (void)number;
}

agui_host memory_host(struct memory_file *file) {
    return (agui_host){file,
                       .random = give_zeros,
                       .print = print,
                       .flush = flush,
                       .describe = describe,
                       .open = open_file,
                       .read = read_some,
                       .close = close_file};
}
