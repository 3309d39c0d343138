#include "reference.h"

#include <string.h>

static void print_row(const struct setting *setting) {
    printf("| `--%s%s", setting_flag(setting), setting->placeholder ? " " : "");
    print_escaped(setting->placeholder ? setting->placeholder : "", "|");
    if (setting->flag_only) {
        fputs("` | flag only | ", stdout);
    } else {
        printf("` | `%s` | ", setting_variable(setting).text);
    }
    if (*setting_default(setting).text) {
        printf("`%s` ", setting_default(setting).text);
    }
    fputs("| ", stdout);
    print_commands_of(setting, ", ");
    fputs(" | ", stdout);
    print_escaped(setting->help, "|");
    printf("%s |\n", sentence_end(setting->help));
}

void print_settings_tables(void) {
    const char *group = "";
    for (size_t row = 0; row < setting_count(&PROGRAM_SETTINGS); row++) {
        struct setting setting = setting_listed_at(&PROGRAM_SETTINGS, row);
        if (strcmp(group, setting.group) != 0) {
            group = setting.group;
            printf("\n## %s\n\n", group);
            puts("| Flag | Variable | Default | Commands | Meaning |\n"
                 "| --- | --- | --- | --- | --- |");
        }
        print_row(&setting);
    }
}
