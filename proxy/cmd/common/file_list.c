#include "proxy/cmd/common/file_list.h"

#include "core/base/table.h"
#include "proxy/cmd/common/command.h"
#include "proxy/cmd/common/own_files.h"
#include "proxy/cmd/common/same_file.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <sys/stat.h>

/* A recording may have any name, so these say what is none. The rest is read, or refused aloud. */
static const char *const other_names[] = {
    ".*",
    "*~",
    "@(readme|license|changelog)?(.txt)",
    "@(node_modules|__pycache__|makefile|thumbs.db|desktop.ini)",
    "*.@(md|rst|pdf|html|png|jpg|jpeg|gif|svg|xml|sarif|yml|yaml|toml|bak|orig)",
    "*.@(c|h|sh|py|js|cjs|mjs|ts|tsx|lock)",
    "@(package|package-lock|tsconfig|tsconfig.*|jsconfig).json",
};

struct expansion {
    struct file_list *list;
    const struct settings *settings;
    struct table seen; /* by device and inode */
    bool has_found;    /* a file for the current operand, even one that is listed already */
};

static bool has_other_name(const char *name) {
    for (size_t i = 0; i < COUNT_OF(other_names); i++) {
        if (fnmatch(other_names[i], name, FNM_EXTMATCH | FNM_CASEFOLD) == 0) {
            return true;
        }
    }
    return false;
}

/* A recording that is named as an output stays in the list, so that the gate refuses to lose it. */
static bool belongs_to_setting(const struct settings *settings, const struct stat *status) {
    const char *reports[] = {settings->json_file, settings->sarif_file, settings->junit_file};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        if (is_same_file(status, reports[i])) {
            return may_overwrite(reports[i], FILE_REPORT);
        }
    }
    if (is_same_file(status, settings->new_baseline_file)) {
        return may_overwrite(settings->new_baseline_file, FILE_BASELINE);
    }
    return is_same_file(status, settings->config_file) ||
           is_same_file(status, settings->request_file) ||
           is_same_file(status, settings->baseline_file) || is_catalog_file(status, settings);
}

static bool is_own_output(const char *path) {
    enum file_kind kind = file_kind_of(path);
    return kind == FILE_REPORT || kind == FILE_BASELINE;
}

/* Without memory it says yes, which at worst reads a file twice. */
static bool is_first_visit(struct expansion *expansion, const struct stat *status) {
    static const struct hash_key key = {0};
    struct entry probe = table_probe(&key, status->st_dev, BYTES_OF(status->st_ino));
    if (table_find(&expansion->seen, &probe)) {
        return false;
    }
    table_add(&expansion->seen, &probe, sizeof probe);
    return true;
}

/* `status` is NULL if the path leads nowhere. */
static bool add_path(struct expansion *expansion, const char *path, const struct stat *status) {
    struct file_list *list = expansion->list;
    expansion->has_found = true;
    if (status && !is_first_visit(expansion, status)) {
        return true;
    }
    if (list->count == list->capacity) {
        char **paths = reallocarray(list->paths, 2 * list->capacity + 1, sizeof *paths);
        if (!paths) {
            return false;
        }
        list->paths = paths;
        list->capacity = 2 * list->capacity + 1;
    }
    list->paths[list->count] = strdup(path);
    return list->paths[list->count++];
}

static bool visit(struct expansion *expansion, FTS *walk, FTSENT *entry) {
    if (entry->fts_level > FTS_ROOTLEVEL && has_other_name(entry->fts_name)) {
        return fts_set(walk, entry, FTS_SKIP) == 0;
    }
    switch (entry->fts_info) {
    case FTS_D:
        if (!is_first_visit(expansion, entry->fts_statp)) {
            expansion->has_found |= entry->fts_level == FTS_ROOTLEVEL;
            fts_set(walk, entry, FTS_SKIP);
        }
        return true;
    case FTS_F:
        return belongs_to_setting(expansion->settings, entry->fts_statp) ||
               is_own_output(entry->fts_path) ||
               add_path(expansion, entry->fts_path, entry->fts_statp);
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
    case FTS_SLNONE:
        return add_path(expansion, entry->fts_path, NULL);
    default: /* the way out of a folder, a loop, or a pipe or device, which might never end */
        return true;
    }
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool add_folder(struct expansion *expansion, const char *path) {
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    if (!walk) {
        return false;
    }
    FTSENT *entry;
    do {
        errno = 0;
        entry = fts_read(walk);
    } while (entry && visit(expansion, walk, entry));
    int error = errno;
    fts_close(walk);
    errno = error;
    return !entry && !error;
}

static int add_operand(struct expansion *expansion, const char *operand) {
    struct stat status;
    bool exists = strcmp(operand, "-") != 0 && stat(operand, &status) == 0;
    bool is_folder = exists && S_ISDIR(status.st_mode);
    /* A shell's pattern may well match the baseline beside the recordings. */
    if (exists && S_ISREG(status.st_mode) && expansion->settings->operands.count > 1 &&
        belongs_to_setting(expansion->settings, &status)) {
        return 0;
    }
    expansion->list->has_folder |= is_folder;
    expansion->has_found = false;
    if (is_folder ? !add_folder(expansion, operand)
                  : !add_path(expansion, operand, exists ? &status : NULL)) {
        return command_fail("cannot list the files: %s", strerror(errno));
    }
    return expansion->has_found
               ? 0
               : command_fail("%s: this folder has no recording; hidden files, documents, source "
                              "code, reports and baselines are left out",
                              operand);
}

int file_list_init(struct file_list *list, const struct settings *settings) {
    *list = (struct file_list){0};
    struct expansion expansion = {.list = list, .settings = settings};
    int status = 0;
    for (size_t i = 0; !status && i < settings->operands.count; i++) {
        status = add_operand(&expansion, settings->operands.items[i]);
    }
    table_fini(&expansion.seen, NULL);
    return status || list->count || !settings->operands.count
               ? status
               : command_fail("there is no recording, as files that a flag names are left out");
}

void file_list_fini(struct file_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->paths[i]);
    }
    free(list->paths);
}
