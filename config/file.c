#include "config/file.h"

#include "config/json_value.h"
#include "config/read_file.h"
#include "config/routes.h"
#include "config/table.h"

enum { MAX_FILE_BYTES = 1024 * 1024 };

static bool read_bytes(struct settings *settings, struct buffer *bytes) {
    const char *path = settings->config_file;
    int error = read_file(path, bytes);
    return !error || settings_fail(settings, "--config: cannot read %s: %s", path, strerror(error));
}

static json_t *parse(struct settings *settings, struct slice text) {
    const char *path = settings->config_file;
    if (memchr(text.data, '\0', text.size)) {
        settings_fail(settings, "%s is UTF-16 or not text; save it as UTF-8", path);
        return NULL;
    }
    json_error_t error;
    json_t *root = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &error);
    if (!root) {
        bool is_encoding = json_error_code(&error) == json_error_invalid_utf8;
        settings_fail(settings, "%s:%d:%d: not valid JSON: %s%s", path, error.line, error.column,
                      error.text, is_encoding ? "; save it as UTF-8" : "");
    }
    return root;
}

static bool store_all(struct settings *settings, json_t *root) {
    const char *path = settings->config_file;
    if (!json_is_object(root)) {
        return settings_fail(settings, "%s must hold one JSON object", path);
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(root, key, value) {
        if (strcmp(key, "routes") == 0) {
            continue;
        }
        size_t row = setting_find(key, strlen(key));
        if (row == setting_count()) {
            return settings_fail(settings, "%s: unknown setting \"%s\"", path, key);
        }
        struct setting setting = setting_at(row);
        if (setting.flag_only || setting.offset == offsetof(struct settings, config_file)) {
            return settings_fail(settings, "%s: \"%s\" cannot be set in a file", path, key);
        }
        /* One file may serve several commands. */
        bool applies =
            (setting.commands & settings->command) && settings->sources[row] <= SOURCE_FILE;
        if (applies && !json_is_null(value) && !setting_store_json(settings, row, value)) {
            return false;
        }
    }
    json_t *routes = json_object_get(root, "routes");
    return !routes || !(settings->command & (COMMAND_SERVE | COMMAND_DEMO)) ||
           routes_read(settings, routes);
}

bool settings_read_file(struct settings *settings) {
    struct buffer bytes = buffer_with_limit(MAX_FILE_BYTES);
    json_t *root = read_bytes(settings, &bytes) ? parse(settings, buffer_slice(&bytes)) : NULL;
    bool good = root && store_all(settings, root);
    json_decref(root);
    buffer_fini(&bytes);
    return good;
}
