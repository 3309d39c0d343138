#include "config/help.h"

#include "config/table.h"
#include "core/base/slice.h"

enum { HELP_COLUMN = 30, LINE_COLUMNS = 100 };

void setting_describe_default(const struct setting *setting, char text[DEFAULT_BYTES]) {
    size_t number = setting->default_number;
    if (setting->kind != KIND_NUMBER || number > setting->highest) {
        snprintf(text, DEFAULT_BYTES, "%s", setting->default_text ? setting->default_text : "");
        return;
    }
    static const char *const units[] = {"", "KiB", "MiB", "GiB"};
    size_t power = 0;
    while (strstr(setting->name, "bytes") && number && number % 1024 == 0 &&
           power + 1 < COUNT_OF(units)) {
        number /= 1024;
        power++;
    }
    snprintf(text, DEFAULT_BYTES, "%zu%s", number, units[power]);
}

const char *sentence_end(const char *text) {
    return slice_ends_with(slice_of(text), SLICE(".")) ? "" : ".";
}

/* Prints `text` in the column of explanations. The cursor is at `column`. */
static void print_wrapped(FILE *out, int column, const char *text) {
    bool needs_line = column > HELP_COLUMN - 2;
    for (struct slice rest = slice_of(text); rest.data;) {
        struct slice word = slice_split(&rest, ' ');
        if (needs_line || column + 1 + (int)word.size > LINE_COLUMNS) {
            fputc('\n', out);
            column = 0;
            needs_line = false;
        }
        int gap = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        column += fprintf(out, "%*s%.*s", gap, "", (int)word.size, word.data);
    }
    fputc('\n', out);
}

static void print_flag(FILE *out, const struct setting *setting) {
    char fallback[DEFAULT_BYTES];
    setting_describe_default(setting, fallback);
    char text[1024];
    snprintf(text, sizeof text, "%s%s%s%s", setting->help, sentence_end(setting->help),
             *fallback ? " Default: " : "", fallback);
    int column = fprintf(out, "  --%s", setting->name);
    if (setting->placeholder) {
        column += fprintf(out, " %s", setting->placeholder);
    }
    print_wrapped(out, column, text);
}

void settings_print_help(FILE *out, enum command command) {
    const char *group = "";
    for (size_t row = 0; row < setting_count(); row++) {
        struct setting setting = setting_at(row);
        if (!(setting.commands & command)) {
            continue;
        }
        if (strcmp(group, setting.group) != 0) {
            group = setting.group;
            fprintf(out, "\n%s:\n", group);
        }
        print_flag(out, &setting);
    }
    if (setting_at(setting_find("config", strlen("config"))).commands & command) {
        fputs("\nA flag beats its variable (AGUI_PROXY_KEEPALIVE_WINDOW for --keepalive-window),\n"
              "which beats its key in the config file (\"keepalive-window\").\n",
              out);
    }
}
