/* Reads the sources from the strongest to the weakest; each fills only what no other has given. */
#include "config/load.h"

#include "config/routes.h"
#include "config/table.h"
#include "core/host/read_file.h"
#include "core/settings/catalog_files.h"
#include "core/settings/json_value.h"
#include "core/settings/value.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_FILE_BYTES = 1024 * 1024 };

static bool read_environment(struct settings *settings) {
    for (size_t row = 0; row < setting_count(&PROGRAM_SETTINGS); row++) {
        struct setting setting = setting_at(&PROGRAM_SETTINGS, row);
        if (!(setting.commands & settings->core.command) || setting.flag_only ||
            settings->core.sources[row] > SOURCE_ENVIRONMENT) {
            continue;
        }
        struct setting_text variable = setting_variable(&setting);
        /* Compose and Kubernetes templates leave a variable empty to mean "not set". */
        const char *text = getenv(variable.text);
        if (text && *text &&
            !setting_store(&settings->core, row, text, SOURCE_ENVIRONMENT, variable.text)) {
            return false;
        }
    }
    return true;
}

static json_t *parse_file(struct settings *settings, struct slice text) {
    const char *path = settings->core.config_file;
    if (memchr(text.data, '\0', text.size)) {
        settings_fail(&settings->core, "%s is UTF-16 or not text; save it as UTF-8", path);
        return NULL;
    }
    json_error_t error;
    json_t *root = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &error);
    if (!root) {
        bool is_encoding = json_error_code(&error) == json_error_invalid_utf8;
        settings_fail(&settings->core, "%s:%d:%d: not valid JSON: %s%s", path, error.line,
                      error.column, error.text, is_encoding ? "; save it as UTF-8" : "");
    }
    return root;
}

/* The file is one JSON object, whose keys are the names of the flags. */
static bool read_keys(struct settings *settings, json_t *root) {
    const char *path = settings->core.config_file;
    if (!json_is_object(root)) {
        return settings_fail(&settings->core, "%s must hold one JSON object", path);
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(root, key, value) {
        if (strcmp(key, "routes") == 0) {
            continue;
        }
        size_t row = setting_find(&PROGRAM_SETTINGS, key, strlen(key));
        if (row == setting_count(&PROGRAM_SETTINGS)) {
            return settings_fail(&settings->core, "%s: unknown setting \"%s\"", path, key);
        }
        struct setting setting = setting_at(&PROGRAM_SETTINGS, row);
        if (setting.flag_only || setting.offset == offsetof(struct settings, core.config_file)) {
            return settings_fail(&settings->core, "%s: \"%s\" cannot be set in a file", path, key);
        }
        /* One file may serve several commands. */
        bool applies = (setting.commands & settings->core.command) &&
                       settings->core.sources[row] <= SOURCE_FILE;
        if (applies && !json_is_null(value) && !setting_store_json(&settings->core, row, value)) {
            return false;
        }
    }
    json_t *routes = json_object_get(root, "routes");
    return !routes || !(settings->core.command & PROXYING) || routes_read(settings, routes);
}

static bool read_config_file(struct settings *settings) {
    const char *path = settings->core.config_file;
    struct buffer bytes = buffer_with_limit(MAX_FILE_BYTES);
    struct cause cause;
    bool is_read = read_file(settings->core.host, path, &bytes, &cause);
    if (!is_read) {
        settings_fail(&settings->core, "--config: cannot read %s: %s", path, cause.text);
    }
    json_t *root = is_read ? parse_file(settings, buffer_slice(&bytes)) : NULL;
    bool good = root && read_keys(settings, root);
    json_decref(root);
    buffer_fini(&bytes);
    return good;
}

enum settings_result settings_load(struct settings *settings, const agui_host *host,
                                   enum command command, int argc, char **argv) {
    *settings =
        (struct settings){.core = {.host = host, .table = &PROGRAM_SETTINGS, .command = command},
                          .argc = argc,
                          .argv = argv};
    enum settings_result result =
        arguments_read(&settings->core, (size_t)argc - 1, (const char *const *)argv + 1);
    if (result != SETTINGS_OK) {
        return result;
    }
    bool good = read_environment(settings) &&
                (!settings->core.config_file || read_config_file(settings)) &&
                settings_fill_defaults(&settings->core);
    return good ? SETTINGS_OK : SETTINGS_BAD;
}

bool settings_read_catalogs(struct settings *settings) {
    struct core_settings *overrides[MAX_NAMED_ROUTES];
    for (size_t i = 0; i < settings->route_count; i++) {
        overrides[i] = &settings->routes[i].overrides.core;
    }
    return catalog_files_read(&settings->core, overrides, settings->route_count);
}
