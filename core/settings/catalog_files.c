#include "core/settings/catalog_files.h"

#include "core/host/read_file.h"
#include "core/json/scan.h"
#include "core/settings/catalogs.h"
#include "core/settings/table.h"

#include <stdio.h>

enum { MAX_FILE_MIB = 16, PROBLEM_BYTES = 320 };

/* One list of files, the global one or a route's, on its way into `owner->catalogs`. */
struct reading {
    struct core_settings *settings;
    struct core_settings *const *overrides;
    size_t override_count;
    struct core_settings *owner;
    agui_config *trial; /* has the list's catalogs so far */
    const char *path;
};

static bool refuse(const struct reading *reading, const char *problem) {
    const struct core_settings *owner = reading->owner;
    enum setting_source source = settings_source(owner, CATALOG_SETTING);
    if (source == SOURCE_FILE) {
        return settings_fail(reading->settings, CATALOG_SETTING " in %s: %s: %s",
                             owner->config_file, reading->path, problem);
    }
    struct setting setting = setting_at(
        &CORE_SETTINGS, setting_find(&CORE_SETTINGS, CATALOG_SETTING, strlen(CATALOG_SETTING)));
    struct setting_text variable = setting_variable(&setting);
    return settings_fail(reading->settings, "%s: %s: %s",
                         source == SOURCE_FLAG ? "--" CATALOG_SETTING : variable.text,
                         reading->path, problem);
}

static const struct a2ui_catalog *find_path(struct catalog_list list, const char *path) {
    for (size_t i = 0; i < list.count; i++) {
        if (strcmp(list.items[i].path, path) == 0) {
            return &list.items[i];
        }
    }
    return NULL;
}

static const struct a2ui_catalog *find_already_read(const struct reading *reading) {
    const struct core_settings *settings = reading->settings;
    const struct a2ui_catalog *found = find_path(settings->catalogs, reading->path);
    for (size_t i = 0; !found && i < reading->override_count; i++) {
        found = find_path(reading->overrides[i]->catalogs, reading->path);
    }
    return found;
}

/* Absent when out of memory. */
static struct slice keep(struct core_settings *settings, struct slice bytes) {
    char *copy = settings_new_array(settings, bytes.size + 1, 1);
    if (copy && bytes.size) {
        memcpy(copy, bytes.data, bytes.size);
    }
    return (struct slice){copy, bytes.size};
}

/* The id stays empty if the text is no catalog, which the trial then finds. */
static bool keep_catalog(struct core_settings *settings, struct slice text,
                         struct a2ui_catalog *catalog) {
    struct buffer storage = buffer_with_limit(SIZE_MAX);
    struct jvalue id = jvalue_get(scan_json(text, SCAN_MAX_DEPTH).value, "catalogId");
    catalog->text = keep(settings, text);
    catalog->id = keep(settings, jvalue_text(id, &storage));
    bool is_kept = catalog->text.data && catalog->id.data && storage.status == BUFFER_OK &&
                   catalog_digest(text, catalog->digest);
    buffer_fini(&storage);
    return is_kept;
}

static bool read_catalog(const struct reading *reading, struct a2ui_catalog *catalog) {
    const agui_host *host = reading->settings->host;
    agui_file_info info = {0};
    host->describe(host->user, reading->path, &info);
    if (info.kind == AGUI_FILE_FOLDER) {
        return refuse(reading, "this is a folder; name each catalog's file");
    }
    /* Opening a pipe again would block the thread that waits for SIGTERM. */
    if (info.kind == AGUI_FILE_OTHER && (reading->settings->command & PROXYING)) {
        return refuse(reading, "this is not a regular file, so SIGHUP could not read it again");
    }
    struct buffer bytes = buffer_with_limit((size_t)MAX_FILE_MIB << 20);
    struct cause cause = {"out of memory"};
    *catalog = (struct a2ui_catalog){.path = reading->path};
    bool is_kept = read_file(host, reading->path, &bytes, &cause) &&
                   keep_catalog(reading->settings, buffer_slice(&bytes), catalog);
    char problem[PROBLEM_BYTES];
    if (bytes.status == BUFFER_FULL) {
        snprintf(problem, sizeof problem, "the catalog is larger than %d MiB", MAX_FILE_MIB);
    } else {
        snprintf(problem, sizeof problem, "cannot read it: %s", cause.text);
    }
    buffer_fini(&bytes);
    return is_kept || refuse(reading, problem);
}

static bool add_file(const struct reading *reading) {
    struct catalog_list *list = &reading->owner->catalogs;
    struct a2ui_catalog *catalog = &list->items[list->count];
    const struct a2ui_catalog *known = find_already_read(reading);
    if (known) {
        *catalog = *known;
    } else if (!read_catalog(reading, catalog)) {
        return false;
    }
    char problem[PROBLEM_BYTES];
    const struct a2ui_catalog *namesake = catalogs_find(*list, catalog->id);
    if (namesake && strcmp(namesake->digest, catalog->digest) == 0) {
        return true;
    }
    if (namesake) {
        snprintf(problem, sizeof problem, "its catalogId is also that of %s, which differs",
                 namesake->path);
        return refuse(reading, problem);
    }
    if (!agui_config_add_a2ui_catalog(reading->trial, catalog->text.data, catalog->text.size,
                                      problem, sizeof problem)) {
        return refuse(reading, problem);
    }
    list->count++;
    return true;
}

static bool read_list(struct reading reading, struct core_settings *owner) {
    struct core_settings *settings = reading.settings;
    const struct text_list *paths = &owner->catalog_files;
    if (!paths->count) {
        return true;
    }
    reading.owner = owner;
    reading.trial = agui_config_new();
    owner->catalogs.items = settings_new_array(settings, paths->count, sizeof(struct a2ui_catalog));
    if (!reading.trial || !owner->catalogs.items) {
        agui_config_free(reading.trial);
        return settings_fail(settings, "out of memory");
    }
    bool good = true;
    for (size_t i = 0; good && i < paths->count; i++) {
        reading.path = paths->items[i];
        good = add_file(&reading);
    }
    agui_config_free(reading.trial);
    return good;
}

bool catalog_files_read(struct core_settings *settings, struct core_settings *const overrides[],
                        size_t count) {
    struct reading reading = {
        .settings = settings, .overrides = overrides, .override_count = count};
    bool good = read_list(reading, settings);
    for (size_t i = 0; good && i < count; i++) {
        good = read_list(reading, overrides[i]);
    }
    return good;
}
