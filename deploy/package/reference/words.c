#include "reference.h"

#include <string.h>

static bool takes(const struct setting *setting, const char *placeholder) {
    return strcmp(setting->placeholder, placeholder) == 0;
}

enum completion completion_of(const struct setting *setting) {
    if (setting->kind == KIND_SWITCH) {
        return COMPLETE_NO_VALUE;
    }
    if (setting->kind == KIND_CHOICE || takes(setting, "ID")) {
        return COMPLETE_WORD;
    }
    if (takes(setting, "FILE") || takes(setting, "PATH")) {
        return COMPLETE_FILE;
    }
    return takes(setting, "DIR") ? COMPLETE_FOLDER : COMPLETE_FREE_TEXT;
}

void print_words(const struct setting *setting) {
    if (setting->kind != KIND_CHOICE) {
        print_rule_ids();
        return;
    }
    for (const char *c = setting->placeholder; *c; c++) {
        putchar(*c == '|' ? ' ' : *c);
    }
}

void print_rule_ids(void) {
    for (size_t i = 0; i < agui_rule_count(); i++) {
        printf("%s%s", i ? " " : "", agui_rule_at(i)->id);
    }
}

void print_commands_of(const struct setting *setting, const char *separator) {
    for (size_t i = 0, printed = 0; i < COMMAND_COUNT; i++) {
        if (setting->commands & COMMANDS[i]->command) {
            printf("%s%s", printed++ ? separator : "", COMMANDS[i]->name);
        }
    }
}

void print_escaped(const char *text, const char *special) {
    for (; *text; text++) {
        if (strchr(special, *text)) {
            putchar('\\');
        }
        putchar(*text);
    }
}
