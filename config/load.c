/* Reads the sources from the strongest to the weakest; each fills only what no other has given. */
#include "config/load.h"

#include "config/file.h"
#include "config/table.h"
#include "config/value.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads the flag at the cursor, and moves the cursor to its value if that stands apart. */
static bool read_flag(struct settings *settings, char ***cursor, char **end) {
    const char *flag = **cursor;
    int flag_size = (int)strcspn(flag, "=");
    size_t row = flag[1] == '-' ? setting_find(flag + 2, (size_t)flag_size - 2) : setting_count();
    if (row == setting_count() || !(setting_at(row).commands & settings->command)) {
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
    char origin[VARIABLE_BYTES];
    snprintf(origin, sizeof origin, "--%s", setting.name);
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
        char variable[VARIABLE_BYTES];
        setting_variable(&setting, variable);
        /* Compose and Kubernetes templates leave a variable empty to mean "not set". */
        const char *text = getenv(variable);
        if (text && *text && !setting_store(settings, row, text, SOURCE_ENVIRONMENT, variable)) {
            return false;
        }
    }
    return true;
}

enum settings_result settings_load(struct settings *settings, enum command command, int argc,
                                   char **argv) {
    *settings = (struct settings){.command = command, .argc = argc, .argv = argv};
    enum settings_result result = read_arguments(settings, argv + 1, argv + argc);
    if (result != SETTINGS_OK) {
        return result;
    }
    bool good = read_environment(settings) &&
                (!settings->config_file || settings_read_file(settings)) &&
                settings_fill_defaults(settings);
    return good ? SETTINGS_OK : SETTINGS_BAD;
}
