#include "reference.h"

#include <string.h>

static void print_commands(const struct setting *setting) {
    const char *separator = "";
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (setting->commands & COMMANDS[i]->command) {
            printf("%s%s", separator, COMMANDS[i]->name);
            separator = ", ";
        }
    }
}

static void print_row(const struct setting *setting) {
    printf("| `--%s%s", setting->name, setting->placeholder ? " " : "");
    print_escaped(setting->placeholder ? setting->placeholder : "", "|");
    char variable[VARIABLE_BYTES];
    setting_variable(setting, variable);
    if (setting->flag_only) {
        fputs("` | flag only | ", stdout);
    } else {
        printf("` | `%s` | ", variable);
    }
    char fallback[DEFAULT_BYTES];
    setting_describe_default(setting, fallback);
    if (*fallback) {
        printf("`%s` ", fallback);
    }
    fputs("| ", stdout);
    print_commands(setting);
    fputs(" | ", stdout);
    print_escaped(setting->help, "|");
    printf("%s |\n", sentence_end(setting->help));
}

void print_settings_tables(void) {
    const char *group = "";
    for (size_t row = 0; row < setting_count(); row++) {
        struct setting setting = setting_at(row);
        if (strcmp(group, setting.group) != 0) {
            group = setting.group;
            printf("\n## %s\n\n", group);
            puts("| Flag | Variable | Default | Commands | Meaning |\n"
                 "| --- | --- | --- | --- | --- |");
        }
        print_row(&setting);
    }
}
