#include "core/settings/arguments.h"

#include "core/settings/table.h"
#include "core/settings/value.h"

#include <stdio.h>

/* Reads the flag at the cursor, and moves the cursor to its value if that stands apart. */
static bool read_flag(struct core_settings *settings, const char *const **cursor,
                      const char *const *end) {
    const char *flag = **cursor;
    int flag_size = (int)strcspn(flag, "=");
    size_t row = flag[1] == '-' ? setting_find_flag(settings->table, flag + 2,
                                                    (size_t)flag_size - 2, settings->command)
                                : setting_count(settings->table);
    if (row == setting_count(settings->table)) {
        return settings_fail(settings, "unknown flag %.*s; --help lists the flags", flag_size,
                             flag);
    }
    struct setting setting = setting_at(settings->table, row);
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

enum settings_result arguments_read(struct core_settings *settings, size_t count,
                                    const char *const arguments[]) {
    const char *const *end = count ? arguments + count : arguments;
    bool flags_ended = false;
    for (const char *const *cursor = arguments; cursor != end; cursor++) {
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
