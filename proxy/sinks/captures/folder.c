#include "proxy/sinks/captures/folder.h"

#include "core/transcript/capture.h"
#include "proxy/system/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_PATTERN "capture-+([0-9])T+([0-9]).+([0-9])Z-+([0-9a-f]).json"

static int open_folder(const char *path) {
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static int open_nameless(int folder) {
    return openat(folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

/* Returns 0 or an errno. Linking by descriptor alone would need a capability. */
static int give_name(int folder, int file, const char *name) {
    char source[32];
    snprintf(source, sizeof source, "/proc/self/fd/%d", file);
    return linkat(AT_FDCWD, source, folder, name, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
}

static const char *find_folder_fault(int folder) {
    int file = open_nameless(folder);
    if (file < 0) {
        return errno == EOPNOTSUPP ? "its file system has no O_TMPFILE; use a local one, such as "
                                     "ext4, XFS or tmpfs"
                                   : strerror(errno);
    }
    /* A name that is always taken tries the way there, and leaves nothing behind. */
    int error = give_name(folder, file, ".");
    close(file);
    return error == ENOENT ? "/proc is not mounted" : NULL;
}

/* Returns 0 or an errno. */
static int make_with_parents(const char *path) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char parent[PATH_MAX];
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, S_IRWXU);
    }
    return mkdir(path, S_IRWXU) == 0 || errno == EEXIST ? 0 : errno;
}

const char *folder_prepare(const char *path) {
    int error = make_with_parents(path);
    int folder = open_folder(path);
    if (folder < 0) {
        return strerror(error ? error : errno);
    }
    const char *fault = find_folder_fault(folder);
    close(folder);
    return fault;
}

/* Names sort by age. The random part keeps proxies that share the folder apart. */
static void make_name(char name[CAPTURE_NAME_BYTES]) {
    agui_time now = clock_read(CLOCK_REALTIME);
    time_t seconds = (time_t)(now / SECOND);
    struct tm utc;
    char date[24];
    strftime(date, sizeof date, "%Y%m%dT%H%M%S", gmtime_r(&seconds, &utc));
    snprintf(name, CAPTURE_NAME_BYTES, "capture-%s.%06dZ-%08" PRIx32 ".json", date,
             (int)(now % SECOND), arc4random());
}

static int has_our_name(const struct dirent *entry) {
    return fnmatch(NAME_PATTERN, entry->d_name, FNM_EXTMATCH) == 0;
}

static bool has_our_opening(int folder, const char *name) {
    int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    char start[sizeof CAPTURE_OPENING] = "";
    bool is_ours = pread(file, start, sizeof start - 1, 0) > 0 && !strcmp(start, CAPTURE_OPENING);
    close(file);
    return is_ours;
}

/* The folder itself is the record, which holds across restarts and after a user has tidied it. */
static void delete_oldest(int folder, size_t kept_files) {
    struct dirent **entries = NULL;
    int count = scandirat(folder, ".", &entries, has_our_name, alphasort);
    for (int i = 0; i < count; i++) {
        if ((size_t)(count - i) > kept_files && has_our_opening(folder, entries[i]->d_name)) {
            unlinkat(folder, entries[i]->d_name, 0);
        }
        free(entries[i]);
    }
    free(entries);
}

/* Returns 0 or an errno. */
static int write_to_disk(int file, struct slice content) {
    while (content.size) {
        ssize_t size = write(file, content.data, content.size);
        if (size < 0) {
            return errno;
        }
        content = slice_after(content, (size_t)size);
    }
    return fdatasync(file) == 0 ? 0 : errno;
}

int folder_add(const char *path, struct slice content, size_t max_files,
               char name[CAPTURE_NAME_BYTES]) {
    int folder = open_folder(path);
    if (folder < 0) {
        return errno;
    }
    int file = open_nameless(folder);
    int error = file < 0 ? errno : write_to_disk(file, content);
    if (!error) {
        delete_oldest(folder, max_files - 1);
        make_name(name);
        error = give_name(folder, file, name);
    }
    if (file >= 0) {
        close(file);
    }
    close(folder);
    return error;
}
