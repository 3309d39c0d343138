#include "proxy/system/host.h"

#include "proxy/system/progress.h"
#include "proxy/system/random.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WAKE_MS = 250, ALL_PERMISSIONS = S_IRWXU | S_IRWXG | S_IRWXO };

static void explain(void *user, char *text, size_t capacity) {
    (void)user;
    snprintf(text, capacity, "%s", strerror(errno));
}

static bool fill_random(void *user, void *bytes, size_t size) {
    (void)user;
    return random_fill(bytes, size);
}

static bool print(void *user, agui_stream stream, const char *text, size_t size) {
    (void)user;
    progress_hide();
    return fwrite(text, 1, size, stream == AGUI_STREAM_OUTPUT ? stdout : stderr) == size;
}

static bool flush(void *user) {
    (void)user;
    return fflush(stdout) == 0 && !ferror(stdout);
}

static bool describe(void *user, const char *path, agui_file_info *info) {
    (void)user;
    struct stat status;
    if ((path ? stat(path, &status) : fstat(STDIN_FILENO, &status)) != 0) {
        return errno == ENOENT;
    }
    *info = (agui_file_info){
        .device = status.st_dev,
        .inode = status.st_ino,
        .size = (uint64_t)status.st_size,
        .kind = S_ISREG(status.st_mode)         ? AGUI_FILE_REGULAR
                : S_ISDIR(status.st_mode)       ? AGUI_FILE_FOLDER
                : !path && isatty(STDIN_FILENO) ? AGUI_FILE_TERMINAL
                                                : AGUI_FILE_OTHER,
        .permissions = status.st_mode & ALL_PERMISSIONS,
    };
    return true;
}

static bool resolve(void *user, const char *path, char *resolved, size_t capacity) {
    (void)user;
    char *whole = realpath(path, NULL);
    bool fits = whole && (size_t)snprintf(resolved, capacity, "%s", whole) < capacity;
    free(whole);
    return fits;
}

static bool list(void *user, const char *path, agui_names *names) {
    (void)user;
    DIR *folder = opendir(path);
    if (!folder) {
        return false;
    }
    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir(folder);
    } while (entry && agui_names_add(names, entry->d_name));
    int error = errno;
    closedir(folder);
    errno = error;
    return !entry && !error;
}

static int open_file(void *user, const char *path) {
    (void)user;
    return path ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
}

/* Polling keeps the progress line alive, and copes with a pipe that was left non-blocking. */
static int read_some(void *user, int file, void *bytes, int capacity) {
    (void)user;
    if (poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, WAKE_MS) == 0) {
        return AGUI_READ_AGAIN;
    }
    int size = (int)read(file, bytes, (size_t)capacity);
    return size >= 0                           ? size
           : errno == EINTR || errno == EAGAIN ? AGUI_READ_AGAIN
                                               : AGUI_READ_FAILED;
}

static void close_file(void *user, int file) {
    (void)user;
    close(file);
}

static bool may_write(void *user, const char *path) {
    (void)user;
    return access(path, W_OK) == 0;
}

static bool write_file(void *user, const char *path, const char *text, size_t size) {
    (void)user;
    FILE *file = fopen(path, "we");
    bool is_written = file && fwrite(text, 1, size, file) == size;
    return file && fclose(file) == 0 && is_written;
}

static bool create_file(void *user, const char *path, const char *text, size_t size,
                        uint32_t permissions) {
    (void)user;
    FILE *file = fopen(path, "wxe");
    if (!file) {
        return false;
    }
    if (permissions) {
        fchmod(fileno(file), permissions);
    }
    bool is_written =
        fwrite(text, 1, size, file) == size && fflush(file) == 0 && fsync(fileno(file)) == 0;
    return fclose(file) == 0 && is_written;
}

static bool rename_file(void *user, const char *from, const char *to) {
    (void)user;
    return rename(from, to) == 0;
}

static bool remove_file(void *user, const char *path) {
    (void)user;
    return unlink(path) == 0;
}

const agui_host SYSTEM_HOST = {
    .explain = explain,
    .random = fill_random,
    .print = print,
    .flush = flush,
    .describe = describe,
    .resolve = resolve,
    .list = list,
    .open = open_file,
    .read = read_some,
    .close = close_file,
    .may_write = may_write,
    .write = write_file,
    .create = create_file,
    .rename = rename_file,
    .remove = remove_file,
};
