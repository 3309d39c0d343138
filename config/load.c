/* Reads the sources from the strongest to the weakest; each fills only what no other has given. */
#include "config/load.h"

#include "config/json_value.h"
#include "config/read_file.h"
#include "config/routes.h"
#include "config/table.h"
#include "config/value.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_FILE_BYTES = 1024 * 1024 };

/* Reads the flag at the cursor, and moves the cursor to its value if that stands apart. */
static bool read_flag(struct settings *settings, char ***cursor, char **end) {
    const char *flag = **cursor;
    int flag_size = (int)strcspn(flag, "=");
    size_t row = flag[1] == '-'
                     ? setting_find_flag(flag + 2, (size_t)flag_size - 2, settings->command)
                     : setting_count();
    if (row == setting_count()) {
        return settings_fail(settings, "unknown flag %.*s; --help lists the flags", flag_size,
                             flag);
    }
    struct setting setting = setting_at(row);
    const char *text = "true";
    if (flag[flag_size] == '=') {
        text = flag + flag_size + 1;
    } else if (setting.kind != KIND_SWITCH) {
        if (++*cursor == end || strncmp(**cursor, "--", 2) == 0) {
            return settings_fail(settings, "%s needs a value: %s", flag, setting.placeholder);
        }
        text = **cursor;
    }
    char origin[96];
    snprintf(origin, sizeof origin, "--%s", setting_flag(&setting));
    return setting_store(settings, row, text, SOURCE_FLAG, origin);
}

static enum settings_result read_arguments(struct settings *settings, char **cursor, char **end) {
    bool flags_ended = false;
    for (; cursor < end; cursor++) {
        const char *argument = *cursor;
        bool good = true;
        if (flags_ended || argument[0] != '-' || argument[1] == '\0') {
            good = settings_append(settings, &settings->operands, argument);
        } else if (strcmp(argument, "--") == 0) {
            flags_ended = true;
        } else if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
            return SETTINGS_WANT_HELP;
        } else if (strcmp(argument, "--version") == 0) {
            return SETTINGS_WANT_VERSION;
        } else {
            good = read_flag(settings, &cursor, end);
        }
        if (!good) {
            return SETTINGS_BAD;
        }
    }
    return SETTINGS_OK;
}

static bool read_environment(struct settings *settings) {
    for (size_t row = 0; row < setting_count(); row++) {
        struct setting setting = setting_at(row);
        if (!(setting.commands & settings->command) || setting.flag_only ||
            settings->sources[row] > SOURCE_ENVIRONMENT) {
            continue;
        }
        struct setting_text variable = setting_variable(&setting);
        /* Compose and Kubernetes templates leave a variable empty to mean "not set". */
        const char *text = getenv(variable.text);
        if (text && *text &&
            !setting_store(settings, row, text, SOURCE_ENVIRONMENT, variable.text)) {
            return false;
        }
    }
    return true;
}

static json_t *parse_file(struct settings *settings, struct slice text) {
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

/* The file is one JSON object, whose keys are the names of the flags. */
static bool read_keys(struct settings *settings, json_t *root) {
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

static bool read_config_file(struct settings *settings) {
    const char *path = settings->config_file;
    struct buffer bytes = buffer_with_limit(MAX_FILE_BYTES);
    int error = read_file(path, &bytes);
    if (error) {
        settings_fail(settings, "--config: cannot read %s: %s", path, strerror(error));
    }
    json_t *root = error ? NULL : parse_file(settings, buffer_slice(&bytes));
    bool good = root && read_keys(settings, root);
    json_decref(root);
    buffer_fini(&bytes);
    return good;
}

enum settings_result settings_load(struct settings *settings, enum command command, int argc,
                                   char **argv) {
    *settings = (struct settings){.command = command, .argc = argc, .argv = argv};
    enum settings_result result = read_arguments(settings, argv + 1, argv + argc);
    if (result != SETTINGS_OK) {
        return result;
    }
    bool good = read_environment(settings) &&
                (!settings->config_file || read_config_file(settings)) &&
                settings_fill_defaults(settings);
    return good ? SETTINGS_OK : SETTINGS_BAD;
}
