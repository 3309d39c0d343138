#include "proxy/sinks/captures/folder.h"

#include "core/transcript/capture.h"
#include "proxy/system/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PRIVATE = S_IRUSR | S_IWUSR };

/* Another proxy may be writing a younger draft, and by another machine's clock. */
#define ABANDONED_AFTER (600 * (agui_time)SECOND)

struct folder {
    const char *path;
    int file;
};

static struct folder open_folder(const char *path) {
    return (struct folder){path, open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
}

/* ---- Making room ---------------------------------------------------------------------------- */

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

static int has_our_name(const struct dirent *entry) {
    return is_capture_name(entry->d_name) || is_draft_name(entry->d_name);
}

/* Deletes the drafts that a crash has left, and the oldest captures. The folder itself is the
 * record, which holds across restarts and after a user has tidied it. */
static void tidy(struct folder folder, size_t kept_captures) {
    struct file_names abandoned = file_names_at(clock_read(CLOCK_REALTIME) - ABANDONED_AFTER);
    struct dirent **entries = NULL;
    size_t newer_captures = 0;
    for (int i = scandir(folder.path, &entries, has_our_name, alphasort) - 1; i >= 0; i--) {
        const char *name = entries[i]->d_name;
        if (is_draft_name(name)
                ? strcmp(name, abandoned.draft) < 0
                : newer_captures++ >= kept_captures && has_our_opening(folder.file, name)) {
            unlinkat(folder.file, name, 0);
        }
        free(entries[i]);
    }
    free(entries);
}

/* ---- Writing -------------------------------------------------------------------------------- */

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

static int open_nameless(struct folder folder) {
    return openat(folder.file, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, PRIVATE);
}

static int open_draft(struct folder folder, const struct file_names *names) {
    return openat(folder.file, names->draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, PRIVATE);
}

/* Returns 0 or an errno. File systems refuse O_TMPFILE and links with all sorts of errors, so each
 * becomes EOPNOTSUPP. If the cause is another, a draft meets it too. */
static int add_nameless(struct folder folder, struct slice content, size_t max_files,
                        const char *name) {
    int file = open_nameless(folder);
    if (file < 0) {
        return EOPNOTSUPP;
    }
    int error = write_to_disk(file, content);
    if (!error) {
        tidy(folder, max_files - 1);
        /* Linking by descriptor alone would need a capability. */
        char source[32];
        snprintf(source, sizeof source, "/proc/self/fd/%d", file);
        error = linkat(AT_FDCWD, source, folder.file, name, AT_SYMLINK_FOLLOW) ? EOPNOTSUPP : 0;
    }
    close(file);
    return error;
}

/* Returns 0 or an errno. Some file systems have neither links nor a rename that spares its target.
 * But while this draft exists, no other can come to the same name, so a look beforehand does. */
static int rename_draft(struct folder folder, const struct file_names *names) {
    if (fstatat(folder.file, names->capture, &(struct stat){0}, AT_SYMLINK_NOFOLLOW) == 0) {
        return EEXIST;
    }
    bool is_renamed =
        errno == ENOENT && renameat(folder.file, names->draft, folder.file, names->capture) == 0;
    return is_renamed ? 0 : errno;
}

/* Returns 0 or an errno. */
static int add_by_draft(struct folder folder, struct slice content, size_t max_files,
                        const struct file_names *names) {
    int file = open_draft(folder, names);
    if (file < 0) {
        return errno;
    }
    int error = write_to_disk(file, content);
    /* A network file system may report a failed write only now. */
    if (close(file) != 0 && !error) {
        error = errno;
    }
    if (!error) {
        tidy(folder, max_files - 1);
        error = rename_draft(folder, names);
    }
    if (error) {
        unlinkat(folder.file, names->draft, 0);
    }
    return error;
}

int folder_add(const char *path, struct slice content, size_t max_files,
               char name[CAPTURE_NAME_BYTES]) {
    struct folder folder = open_folder(path);
    if (folder.file < 0) {
        return errno;
    }
    struct file_names names = file_names_at(clock_read(CLOCK_REALTIME));
    int error = add_nameless(folder, content, max_files, names.capture);
    if (error == EOPNOTSUPP) {
        error = add_by_draft(folder, content, max_files, &names);
    }
    close(folder.file);
    memcpy(name, names.capture, CAPTURE_NAME_BYTES);
    return error;
}

/* ---- The start ------------------------------------------------------------------------------ */

/* Returns 0 or an errno. */
static int make_with_parents(const char *path) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char parent[PATH_MAX];
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, S_IRWXU);
    }
    return mkdir(path, S_IRWXU) == 0 || errno == EEXIST ? 0 : errno;
}

/* Returns 0 or an errno. */
static int try_new_file(struct folder folder) {
    int file = open_nameless(folder);
    if (file >= 0) {
        close(file);
        return 0;
    }
    struct file_names names = file_names_at(clock_read(CLOCK_REALTIME));
    file = open_draft(folder, &names);
    if (file < 0) {
        return errno;
    }
    close(file);
    return unlinkat(folder.file, names.draft, 0) == 0 ? 0 : errno;
}

const char *folder_prepare(const char *path) {
    int error = make_with_parents(path);
    struct folder folder = open_folder(path);
    if (folder.file < 0) {
        return strerror(error ? error : errno);
    }
    tidy(folder, SIZE_MAX);
    error = try_new_file(folder);
    close(folder.file);
    return error ? strerror(error) : NULL;
}
