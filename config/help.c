#include "config/help.h"

#include "core/base/slice.h"

enum { HELP_COLUMN = 30, LINE_COLUMNS = 100 };

struct setting_text setting_default(const struct setting *setting) {
    struct setting_text fallback = {""};
    size_t number = setting->default_number;
    if (setting->kind != KIND_NUMBER || number > setting->highest) {
        snprintf(fallback.text, sizeof fallback.text, "%s",
                 setting->default_text ? setting->default_text : "");
        return fallback;
    }
    static const char *const units[] = {"", "KiB", "MiB", "GiB"};
    size_t power = 0;
    while (strstr(setting->name, "bytes") && number && number % 1024 == 0 &&
           power + 1 < COUNT_OF(units)) {
        number /= 1024;
        power++;
    }
    snprintf(fallback.text, sizeof fallback.text, "%zu%s", number, units[power]);
    return fallback;
}

const char *sentence_end(const char *text) {
    return slice_ends_with(slice_of(text), SLICE(".")) ? "" : ".";
}

void print_wrapped(const char *text, int column, int indent, int width) {
    for (struct slice rest = slice_of(text); rest.data;) {
        struct slice word = slice_split(&rest, ' ');
        if (column > 0 && column + 1 + (int)word.size > width) {
            putchar('\n');
            column = 0;
        }
        int gap = column < indent ? indent - column : 1;
        column += printf("%*s%.*s", gap, "", (int)word.size, word.data);
    }
    putchar('\n');
}

static void print_flag(const struct setting *setting) {
    struct setting_text fallback = setting_default(setting);
    char text[1024];
    snprintf(text, sizeof text, "%s%s%s%s", setting->help, sentence_end(setting->help),
             *fallback.text ? " Default: " : "", fallback.text);
    int column = printf("  --%s", setting_flag(setting));
    if (setting->placeholder) {
        column += printf(" %s", setting->placeholder);
    }
    if (column > HELP_COLUMN - 2) {
        putchar('\n');
        column = 0;
    }
    print_wrapped(text, column, HELP_COLUMN, LINE_COLUMNS);
}

void settings_print_help(enum command command) {
    const char *group = "";
    for (size_t row = 0; row < setting_count(); row++) {
        struct setting setting = setting_at(row);
        if (!(setting.commands & command)) {
            continue;
        }
        if (strcmp(group, setting.group) != 0) {
            group = setting.group;
            printf("\n%s:\n", group);
        }
        print_flag(&setting);
    }
    if (setting_at(setting_find("config", strlen("config"))).commands & command) {
        puts("\nA flag beats its variable (AGUI_PROXY_KEEPALIVE_WINDOW for --keepalive-window),\n"
             "which beats its key in the config file (\"keepalive-window\").");
    }
}
