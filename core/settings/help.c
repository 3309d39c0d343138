#include "core/settings/help.h"

#include "core/host/messages.h"

#include <stdio.h>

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

void print_wrapped(const agui_host *host, const char *text, int column, int indent, int width) {
    for (struct slice rest = slice_of(text); rest.data;) {
        struct slice word = slice_split(&rest, ' ');
        if (column > 0 && column + 1 + (int)word.size > width) {
            host_print(host, "\n");
            column = 0;
        }
        int gap = column < indent ? indent - column : 1;
        column += host_printf(host, "%*s%.*s", gap, "", (int)word.size, word.data);
    }
    host_print(host, "\n");
}

static void print_flag(const agui_host *host, const struct setting *setting) {
    struct setting_text fallback = setting_default(setting);
    char text[1024];
    snprintf(text, sizeof text, "%s%s%s%s", setting->help, sentence_end(setting->help),
             *fallback.text ? " Default: " : "", fallback.text);
    int column = host_printf(host, "  --%s", setting_flag(setting));
    if (setting->placeholder) {
        column += host_printf(host, " %s", setting->placeholder);
    }
    if (column > HELP_COLUMN - 2) {
        host_print(host, "\n");
        column = 0;
    }
    print_wrapped(host, text, column, HELP_COLUMN, LINE_COLUMNS);
}

void settings_print_help(const struct core_settings *settings) {
    const agui_host *host = settings->host;
    const char *group = "";
    for (size_t i = 0; i < setting_count(settings->table); i++) {
        struct setting setting = setting_listed_at(settings->table, i);
        if (!(setting.commands & settings->command)) {
            continue;
        }
        if (strcmp(group, setting.group) != 0) {
            group = setting.group;
            host_printf(host, "\n%s:\n", group);
        }
        print_flag(host, &setting);
    }
}
