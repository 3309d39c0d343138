#include "core/command/file_list.h"

#include "core/base/table.h"
#include "core/command/own_files.h"
#include "core/command/same_file.h"
#include "core/http/fields.h"

#include <stdio.h>
#include <stdlib.h>

/* A recording may have any name, so these say what is none. The rest is read, or refused aloud. */
#define OTHER_NAMES                                                                                \
    "readme,readme.txt,license,license.txt,changelog,changelog.txt,node_modules,__pycache__,"      \
    "makefile,thumbs.db,desktop.ini,package.json,package-lock.json,jsconfig.json"
#define OTHER_EXTENSIONS                                                                           \
    "md,rst,pdf,html,png,jpg,jpeg,gif,svg,xml,sarif,yml,yaml,toml,bak,orig,"                       \
    "c,h,sh,py,js,cjs,mjs,ts,tsx,lock"

struct expansion {
    struct file_list *list;
    const struct core_settings *settings;
    struct table seen;  /* by device and inode */
    agui_names waiting; /* found in folders and not visited yet; the next is last */
    bool has_found;     /* a file for the current operand, even one that is listed already */
};

static bool has_other_name(const char *name) {
    const char *dot = strrchr(name, '.');
    const char *extension = dot ? dot + 1 : "";
    bool is_tsconfig = strncasecmp(name, "tsconfig.", strlen("tsconfig.")) == 0 &&
                       strcasecmp(extension, "json") == 0;
    return name[0] == '.' || slice_ends_with(slice_of(name), SLICE("~")) || is_tsconfig ||
           http_list_has(OTHER_NAMES, name) || http_list_has(OTHER_EXTENSIONS, extension);
}

/* A recording that is named as an output stays in the list, so that the gate refuses to lose it. */
static bool belongs_to_setting(const struct core_settings *settings, agui_file_info file) {
    const agui_host *host = settings->host;
    const char *reports[] = {settings->json_file, settings->sarif_file, settings->junit_file};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        if (is_same_file(host, file, reports[i])) {
            return may_overwrite(host, reports[i], FILE_REPORT);
        }
    }
    if (is_same_file(host, file, settings->new_baseline_file)) {
        return may_overwrite(host, settings->new_baseline_file, FILE_BASELINE);
    }
    return is_same_file(host, file, settings->baseline_file) ||
           is_input_of_settings(settings, file);
}

static bool is_own_output(const agui_host *host, const char *path) {
    enum file_kind kind = file_kind_of(host, path);
    return kind == FILE_REPORT || kind == FILE_BASELINE;
}

/* Without memory it says yes, which at worst reads a file twice. */
static bool is_first_visit(struct expansion *expansion, agui_file_info file) {
    static const struct hash_key key = {0};
    struct entry probe = table_probe(&key, file.device, BYTES_OF(file.inode));
    if (has_identity(file) && table_find(&expansion->seen, &probe)) {
        return false;
    }
    table_add(&expansion->seen, &probe, sizeof probe);
    return true;
}

/* Each function from here on that returns false has run out of memory. */

static bool add_path(struct expansion *expansion, const char *path, bool is_new) {
    expansion->has_found = true;
    return !is_new || agui_names_add(&expansion->list->paths, path);
}

static int compare_backwards(const void *a, const void *b) {
    return strcmp(*(char *const *)b, *(char *const *)a);
}

static bool add_waiting(struct expansion *expansion, const char *folder, const char *name) {
    char *path = NULL;
    bool has_slash = slice_ends_with((struct slice){folder, strlen(folder)}, SLICE("/"));
    if (asprintf(&path, "%s%s%s", folder, has_slash ? "" : "/", name) < 0) {
        return false;
    }
    bool is_added = agui_names_add(&expansion->waiting, path);
    free(path);
    return is_added;
}

static bool enter_folder(struct expansion *expansion, const char *path) {
    const agui_host *host = expansion->settings->host;
    agui_names names = {0};
    bool good = host->list(host->user, path, &names) || add_path(expansion, path, true);
    if (names.count) {
        qsort(names.items, names.count, sizeof *names.items, compare_backwards);
    }
    for (size_t i = 0; good && i < names.count; i++) {
        good = has_other_name(names.items[i]) || add_waiting(expansion, path, names.items[i]);
    }
    names_fini(&names);
    return good;
}

static bool visit(struct expansion *expansion, const char *path) {
    const agui_host *host = expansion->settings->host;
    agui_file_info file = {0};
    if (!host->describe(host->user, path, &file) || file.kind == AGUI_FILE_MISSING) {
        return add_path(expansion, path, true);
    }
    if (file.kind == AGUI_FILE_FOLDER) {
        return !is_first_visit(expansion, file) || enter_folder(expansion, path);
    }
    /* A pipe or a device might never end. */
    return file.kind != AGUI_FILE_REGULAR || belongs_to_setting(expansion->settings, file) ||
           is_own_output(host, path) || add_path(expansion, path, is_first_visit(expansion, file));
}

static bool add_folder(struct expansion *expansion, const char *path, agui_file_info folder) {
    agui_names *waiting = &expansion->waiting;
    if (!is_first_visit(expansion, folder)) {
        return add_path(expansion, path, false);
    }
    bool good = enter_folder(expansion, path);
    while (good && waiting->count) {
        char *next = waiting->items[--waiting->count];
        good = visit(expansion, next);
        free(next);
    }
    return good;
}

static int add_operand(struct expansion *expansion, const char *operand) {
    const struct core_settings *settings = expansion->settings;
    agui_file_info file =
        operand_path(operand) ? describe_file(settings->host, operand) : (agui_file_info){0};
    bool is_folder = file.kind == AGUI_FILE_FOLDER;
    /* A shell's pattern may well match the baseline beside the recordings. */
    if (settings->operands.count > 1 && belongs_to_setting(settings, file)) {
        return 0;
    }
    expansion->list->has_folder |= is_folder;
    expansion->has_found = false;
    if (is_folder ? !add_folder(expansion, operand, file)
                  : !add_path(expansion, operand, is_first_visit(expansion, file))) {
        return host_fail(settings->host, "cannot list the files: out of memory");
    }
    return expansion->has_found
               ? 0
               : host_fail(settings->host,
                           "%s: this folder has no recording; hidden files, documents, source "
                           "code, reports and baselines are left out",
                           operand);
}

int file_list_init(struct file_list *list, const struct core_settings *settings) {
    *list = (struct file_list){0};
    struct expansion expansion = {.list = list, .settings = settings};
    int status = 0;
    for (size_t i = 0; !status && i < settings->operands.count; i++) {
        status = add_operand(&expansion, settings->operands.items[i]);
    }
    table_fini(&expansion.seen, NULL);
    names_fini(&expansion.waiting);
    return status || list->paths.count || !settings->operands.count
               ? status
               : host_fail(settings->host,
                           "there is no recording, as files that a flag names are left out");
}

void file_list_fini(struct file_list *list) {
    names_fini(&list->paths);
}
