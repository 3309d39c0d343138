#include "support/pretend_host.h"

#include <check.h>
#include <stdio.h>
#include <string.h>

/* Small and odd, so that reads end in all kinds of place. */
enum { READ_BYTES = 7 };

static bool works(void *user) {
    struct pretend_host *pretence = user;
    return ++pretence->calls != pretence->failing_call;
}

struct pretend_file *pretend_find(struct pretend_host *pretence, const char *path) {
    for (size_t i = 0; i < PRETEND_FILES; i++) {
        if (strcmp(pretence->files[i].path, path ? path : "-") == 0) {
            return &pretence->files[i];
        }
    }
    return NULL;
}

void pretend_put(struct pretend_host *pretence, const char *path, const char *text) {
    struct pretend_file *file = pretend_find(pretence, path);
    file = file ? file : pretend_find(pretence, "");
    ck_assert(file && strlen(text) < sizeof file->text);
    snprintf(file->path, sizeof file->path, "%s", path);
    snprintf(file->text, sizeof file->text, "%s", text);
}

/* The rest of the file's path, or NULL if it is not under the folder. */
static const char *path_within(const struct pretend_file *file, const char *folder) {
    size_t size = strlen(folder);
    return strncmp(file->path, folder, size) == 0 && file->path[size] == '/' ? file->path + size + 1
                                                                             : NULL;
}

static void explain(void *user, char *text, size_t capacity) {
    (void)user;
    snprintf(text, capacity, "The host says no");
}

static bool give_ones(void *user, void *bytes, size_t size) {
    memset(bytes, 1, size);
    return works(user);
}

static bool print(void *user, agui_stream stream, const char *text, size_t size) {
    struct pretend_host *pretence = user;
    char *printed = stream == AGUI_STREAM_OUTPUT ? pretence->output : pretence->errors;
    ck_assert_uint_lt(strlen(printed) + size, PRETEND_TEXT_BYTES);
    strncat(printed, text, size);
    return true;
}

static bool flush(void *user) {
    (void)user;
    return true;
}

static bool describe(void *user, const char *path, agui_file_info *info) {
    struct pretend_host *pretence = user;
    const struct pretend_file *file = pretend_find(pretence, path);
    if (file) {
        *info = (agui_file_info){.inode = 1 + (uint64_t)(file - pretence->files),
                                 .kind = AGUI_FILE_REGULAR};
    }
    for (size_t i = 0; path && i < PRETEND_FILES; i++) {
        info->kind = path_within(&pretence->files[i], path) ? AGUI_FILE_FOLDER : info->kind;
    }
    return works(user);
}

static bool resolve(void *user, const char *path, char *resolved, size_t capacity) {
    snprintf(resolved, capacity, "%s", path);
    return works(user);
}

static bool list(void *user, const char *folder, agui_names *names) {
    const struct pretend_host *pretence = user;
    for (size_t i = 0; i < PRETEND_FILES; i++) {
        const char *rest = path_within(&pretence->files[i], folder);
        if (rest) {
            char name[PRETEND_PATH_BYTES];
            snprintf(name, sizeof name, "%.*s", (int)strcspn(rest, "/"), rest);
            ck_assert(agui_names_add(names, name));
        }
    }
    return works(user);
}

static int open_file(void *user, const char *path) {
    struct pretend_host *pretence = user;
    struct pretend_file *file = pretend_find(pretence, path);
    if (!works(user) || !file) {
        return -1;
    }
    file->read = 0;
    pretence->open_files++;
    return (int)(file - pretence->files);
}

static int read_some(void *user, int number, void *bytes, int capacity) {
    struct pretend_host *pretence = user;
    struct pretend_file *file = &pretence->files[number];
    if (!works(user)) {
        return AGUI_READ_FAILED;
    }
    if (pretence->calls % 3 == 0) {
        return AGUI_READ_AGAIN;
    }
    size_t size = strnlen(file->text + file->read, READ_BYTES);
    ck_assert_int_ge(capacity, READ_BYTES);
    memcpy(bytes, file->text + file->read, size);
    file->read += size;
    return (int)size;
}

static void close_file(void *user, int number) {
    (void)number;
    ((struct pretend_host *)user)->open_files--;
}

static bool may_write(void *user, const char *path) {
    (void)path;
    return works(user);
}

static bool write_file(void *user, const char *path, const char *text, size_t size) {
    ck_assert_uint_eq(strlen(text), size);
    if (!works(user)) {
        return false;
    }
    pretend_put(user, path, text);
    return true;
}

static bool create_file(void *user, const char *path, const char *text, size_t size,
                        uint32_t permissions) {
    (void)permissions;
    return !pretend_find(user, path) && write_file(user, path, text, size);
}

static bool remove_file(void *user, const char *path) {
    struct pretend_file *file = pretend_find(user, path);
    if (file) {
        file->path[0] = '\0';
    }
    return file;
}

static bool rename_file(void *user, const char *from, const char *to) {
    const struct pretend_file *file = pretend_find(user, from);
    return file && write_file(user, to, file->text, strlen(file->text)) && remove_file(user, from);
}

agui_host pretend_host(struct pretend_host *pretence) {
    return (agui_host){pretence,   explain,     give_ones,   print,      flush,      describe,
                       resolve,    list,        open_file,   read_some,  close_file, may_write,
                       write_file, create_file, rename_file, remove_file};
}
